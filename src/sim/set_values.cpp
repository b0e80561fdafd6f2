#include "sim/set_values.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "scene/read_things.hpp"
#include "scene/tables.hpp"
#include "sim/characters.hpp"
#include "sim/surroundings.hpp"

namespace restep {

namespace {

bool sets_any(const Table& table, std::initializer_list<const char*> keys) {
  return std::ranges::any_of(keys, [&](const char* key) { return table.find(key) != nullptr; });
}

// Returns whether the body's mass may have changed.
bool set_collider(Run& run, Id id, Table& table, LiveReading& reading) {
  if (table.entries.empty()) return false;
  const Collider& old = run.things.get<Collider>(id);
  Collider collider = old;
  ThingReader(reading).change(collider, table);
  const bool rebuild = std::ranges::any_of(table.entries, is_shape_key, &Node::key) ||
                       sets_any(table, {"offset", "offset_angle"}) || collider.sensor != old.sensor ||
                       collider.enabled != old.enabled || collider.one_way != old.one_way;
  run.world.update_collider(id, collider, rebuild);
  run.things.replace(id, std::move(collider));
  if (rebuild) run.changed.push_back(id);
  return rebuild || sets_any(table, {"density", "material"});
}

void set_body(Run& run, Id id, const Node& values, LiveReading& reading) {
  auto [own, first, others] = split_body_values(values);
  Body body = run.things.get<Body>(id);
  ThingReader(reading).change(body, own);
  const auto sets = [&table = own](const char* key) { return table.find(key) != nullptr; };
  const bool disturbs = !first.entries.empty() || sets_any(own, {"position", "angle", "type", "enabled"});
  if (disturbs) run.world.wake_around(id);
  run.things.replace(id, body);
  run.world.update_body(id, body);
  hold_forces(run, id, body);

  bool weight_changed = sets_any(own, {"type", "mass", "center_of_mass", "inertia", "fixed_rotation", "enabled"});
  const std::vector<Id> colliders = run.things.colliders_of(id);
  if (colliders.empty() && !first.entries.empty())
    refuse(first.entries[0]->key_at, "`{}` has no collider to take `{}`; spawn one", body.name, first.entries[0]->key);
  for (const Id collider : colliders)
    weight_changed = set_collider(run, collider, collider == colliders[0] ? first : others, reading) || weight_changed;
  if (weight_changed) reweigh(run, id, values.at);

  if (sets("position") || sets("angle")) {
    run.world.teleport(id, sets("position") ? std::optional(body.position) : std::nullopt,
                       sets("angle") ? std::optional(body.angle) : std::nullopt);
  }
  if (disturbs) refuse_overcrowding(run, id, values.at);
  const BodyReading now = run.world.body(id);
  run.world.set_velocity(id, sets("velocity") ? body.velocity : now.velocity,
                         sets("angular_velocity") ? body.angular_velocity : now.omega);
  if (sets_any(own, {"position", "angle", "velocity", "angular_velocity", "type"})) run.destinations.erase(id);
  run.world.set_awake(id, !sets("awake") || body.awake);
  if (disturbs) run.world.wake_around(id);
}

template <class Spec>
const Spec& change(Run& run, Id id, Table& table, LiveReading& reading) {
  Spec spec = run.things.get<Spec>(id);
  ThingReader(reading).change(spec, table);
  run.things.replace(id, std::move(spec));
  run.changed.push_back(id);
  return run.things.get<Spec>(id);
}

void set_character(Run& run, Id id, Table& table, LiveReading& reading) {
  const CapsuleSize before = size_of(run.things.get<Character>(id));
  const auto& character = change<Character>(run, id, table, reading);

  run.world.update_collider(id, collider_of(character), sets_any(table, {"radius", "length"}));
  Walker& walker = run.state.walkers.at(id);
  if (sets_any(table, {"mass", "gravity_scale"})) wake_bearer(run, walker.weight);
  if (sets_any(table, {"radius", "length"})) {
    // A key that isn't set now keeps the value that it is still growing to.
    CapsuleSize wanted = walker.growing_to.value_or(before);
    if (sets_any(table, {"radius"})) wanted.radius = character.radius;
    if (sets_any(table, {"length"})) wanted.length = character.length;
    // A character that is also teleported arrives at its full size, if there is room for that.
    if (sets_any(table, {"position"})) walker.position = character.position;
    const bool fits =
        sets_any(table, {"position"}) &&
        Surroundings(run, id, character.length + 2 * character.radius).has_room_for_growth(walker.position, before);
    resize_character(run, id, fits ? wanted : before, wanted);
    if (sets_any(table, {"position"}) && !fits) return place_character(run, id, Vec(walker.position));
  }
  if (!sets_any(table, {"position"})) return;
  place_character(run, id, run.things.get<Character>(id).position);
  refuse_overcrowding(run, id, table.at);
}

}  // namespace

void set_values(Run& run, Id target, const Node& values, LiveReading& reading) {
  Table table(values, "its target");
  if (target == no_id) {
    WorldSettings world;
    read_table(table, {part_of(world)}, reading, Purpose::change);
    return run.world.set_gravity(world.gravity_or_default());
  }
  switch (run.things.kind(target)) {
    case Kind::body: return set_body(run, target, values, reading);
    case Kind::collider: {
      const Id body = run.things.owner(target);
      run.world.wake_around(body);
      if (set_collider(run, target, table, reading)) reweigh(run, body, values.at);
      refuse_overcrowding(run, body, values.at);
      run.world.set_awake(body, true);
      return run.world.wake_around(body);
    }
    case Kind::joint: {
      run.world.update_joint(target, change<Joint>(run, target, table, reading));
      const auto [a, b] = run.world.bodies_of(target);
      if (a != no_id) run.world.set_awake(a, true);
      return run.world.set_awake(b, true);
    }
    case Kind::character: return set_character(run, target, table, reading);
    default:
      wake_area(run, target);
      change<Area>(run, target, table, reading);
      run.area_windows.erase(target);
      wake_area(run, target);
  }
}

}  // namespace restep
