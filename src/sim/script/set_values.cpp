#include "sim/script/set_values.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scene/fields/tables.hpp"
#include "scene/load/read_entities.hpp"
#include "sim/character/characters.hpp"
#include "sim/character/collision.hpp"
#include "sim/life_cycle.hpp"

namespace restep {

namespace {

template <class Value>
std::optional<Value> if_set(const Table& table, const char* key, const Value& value) {
  return table.find(key) != nullptr ? std::optional(value) : std::nullopt;
}

// Returns whether the body's mass may have changed.
bool set_collider(Run& run, Id id, Table& table, RuntimeEvalContext& context) {
  if (table.entries.empty()) return false;
  const Collider& old = run.entities.get<Collider>(id);
  Collider collider = old;
  EntityReader(context).change(collider, table);
  const unsigned effects = effects_of(table.entries, parts_of(collider));
  const RuleFlags& rules = run.scene.world.flags();
  if (collider.sensor != old.sensor) run.changed.push_back(id);
  const bool rebuild = has(effects, Affects::geometry) ||
                       (collider.sensor != old.sensor && !rules.sensors_have_contacts) ||
                       collider.enabled != old.enabled || collider.one_way != old.one_way;
  run.world.update_collider(id, collider, rebuild);
  const auto is_filter_key = [](const std::string& key) {
    return key == "layer" || key == "category" || key == "mask" || key == "group";
  };
  if (rules.uses_box2d_setters && std::ranges::any_of(table.entries, is_filter_key, &Node::key)) run.world.refilter(id);
  run.entities.replace(id, std::move(collider));
  if (rebuild) run.changed.push_back(id);
  return rebuild || has(effects, Affects::mass);
}

// Under Box2D's rules, only the keys that were given count, and each acts as Box2D's setter does.
void finish_with_box2d_setters(Run& run, Id id, const Body& body, const Table& own) {
  const Body mass{.mass = own.find("mass") != nullptr ? body.mass : 0,
                  .center_of_mass = own.find("center_of_mass") != nullptr ? body.center_of_mass : std::nullopt,
                  .inertia = own.find("inertia") != nullptr ? body.inertia : std::nullopt};
  if (own.find("mass") != nullptr || mass.center_of_mass || mass.inertia) run.world.update_mass(id, mass, {});
  if (own.find("awake") != nullptr) run.world.set_awake(id, body.awake);
  const BodyInfo now = run.world.body(id);
  const Vec velocity = if_set(own, "velocity", body.velocity).value_or(now.velocity);
  const double omega = if_set(own, "angular_velocity", body.angular_velocity).value_or(now.omega);
  if (!now.awake && (velocity != now.velocity || omega != now.omega)) run.world.set_awake(id, true);
  run.world.set_velocity(id, velocity, omega);
}

void set_body(Run& run, Id id, SetTables& values, RuntimeEvalContext& context) {
  Table& own = values.body;
  Table& first = values.first_collider;
  Body body = run.entities.get<Body>(id);
  EntityReader(context).change(body, own);
  const unsigned effects = effects_of(own.entries, parts_of(body));
  const bool disturbs = !first.entries.empty() || has(effects, Affects::placement);
  if (disturbs) run.world.wake_around(id);
  // Box2D's gear reads all four of its bodies, which is safe only while they are solved together.
  if (has(effects, Affects::placement)) {
    for (const Id joint : run.world.joints_of(id)) {
      if (!run.entities.exists(joint)) continue;
      if (run.world.bodies_of(joint).second == id ? body.type != Motion::dynamic : !body.enabled)
        remove_gears_of(run, joint);
    }
  }
  run.entities.replace(id, body);
  run.world.update_body(id, body);
  run.forces.hold(id, body);

  bool weight_changed = has(effects, Affects::mass);
  const std::vector<Id> colliders = run.entities.colliders_of(id);
  if (colliders.empty() && !first.entries.empty())
    refuse(first.entries[0]->key_at, "`{}` has no collider to take `{}`; spawn one", body.name, first.entries[0]->key);
  for (const Id collider : colliders)
    weight_changed = set_collider(run, collider, collider == colliders[0] ? first : values.other_colliders, context) ||
                     weight_changed;
  if (weight_changed) update_mass(run, id, own.at);

  const std::optional<Vec> position = if_set(own, "position", body.position);
  const std::optional<double> angle = if_set(own, "angle", body.angle);
  if (position || angle) run.world.teleport(id, position, angle);
  if (disturbs) refuse_overcrowding(run, id, own.at);
  if (has(effects, Affects::motion)) run.moves.cancel(id);
  if (run.scene.world.flags().uses_box2d_setters) return finish_with_box2d_setters(run, id, body, own);
  const BodyInfo now = run.world.body(id);
  run.world.set_velocity(id, if_set(own, "velocity", body.velocity).value_or(now.velocity),
                         if_set(own, "angular_velocity", body.angular_velocity).value_or(now.omega));
  run.world.set_awake(id, if_set(own, "awake", body.awake).value_or(true));
  if (disturbs) run.world.wake_around(id);
}

template <class Spec>
const Spec& change(Run& run, Id id, Table& table, RuntimeEvalContext& context) {
  Spec spec = run.entities.get<Spec>(id);
  EntityReader(context).change(spec, table);
  run.entities.replace(id, std::move(spec));
  run.changed.push_back(id);
  return run.entities.get<Spec>(id);
}

// Box2D's setters of a length clear an impulse even if the value stays the same. The engine does that on a change, so
// this makes one, which the caller then undoes.
void clear_length_impulses(Run& run, Id id, Joint joint, const Table& table) {
  if (!run.scene.world.flags().uses_box2d_setters || joint.type != JointType::distance) return;
  for (const auto& [key, length] : {std::pair("length", &joint.length), std::pair("min_length", &joint.min_length),
                                    std::pair("max_length", &joint.max_length)}) {
    if (table.find(key) != nullptr) *length = 2 * length->value_or(0) + 1;
  }
  run.world.update_joint(id, joint);
}

void set_character(Run& run, Id id, Table& table, RuntimeEvalContext& context) {
  const CapsuleSize before = size_of(run.entities.get<Character>(id));
  Character character = change<Character>(run, id, table, context);
  const unsigned effects = effects_of(table.entries, parts_of(character));
  run.world.update_collider(id, collider_of(character), has(effects, Affects::geometry));
  if (has(effects, Affects::mass)) run.characters.wake_ground(id);
  const std::optional<Vec> place = if_set(table, "position", character.position);
  const std::optional<double> radius = if_set(table, "radius", character.radius);
  const std::optional<double> length = if_set(table, "length", character.length);
  if (radius || length) run.characters.resize(id, before, radius, length, place);
  if (!place) return;
  // Growing may have raised it from there.
  run.characters.place(id, radius || length ? run.characters[id].position : *place);
  refuse_overcrowding(run, id, table.at);
}

}  // namespace

void set_values(Run& run, Id target, SetTables values, RuntimeEvalContext& context) {
  Table& table = values.whole;
  if (target == no_id) {
    WorldSettings world;
    read_table(table, {part_of(world)}, context, Purpose::change);
    return run.world.set_gravity(world.gravity_or_default());
  }
  switch (run.entities.kind(target)) {
    case Kind::body: return set_body(run, target, values, context);
    case Kind::collider: {
      const Id body = run.entities.owner(target);
      run.world.wake_around(body);
      if (set_collider(run, target, table, context)) update_mass(run, body, table.at);
      refuse_overcrowding(run, body, table.at);
      wake(run, body);
      return run.world.wake_around(body);
    }
    case Kind::joint: {
      const Joint& joint = change<Joint>(run, target, table, context);
      if (!joint.enabled) remove_gears_of(run, target);
      clear_length_impulses(run, target, joint, table);
      run.world.update_joint(target, joint);
      const auto [a, b] = run.world.bodies_of(target);
      wake(run, a);
      return wake(run, b);
    }
    case Kind::character: return set_character(run, target, table, context);
    case Kind::area:
      run.areas.disturb(target);
      change<Area>(run, target, table, context);
      return run.areas.disturb(target);
    case Kind::query: unreachable();
  }
}

}  // namespace restep
