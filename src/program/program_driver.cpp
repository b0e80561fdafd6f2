#include "program/program_driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <variant>

#include "base/hash.hpp"
#include "program/diagnosis.hpp"

namespace restep {

namespace {

void require_fitting(bool fits) {
  if (!fits)
    break_run(
        "the tap lost track of the program's world; link-time optimisation may have hidden calls to Box2D from it");
}

}  // namespace

ProgramDriver::ProgramDriver(const Scene& scene, const ProgramSpec& spec, ProgramOptions options)
    : spec_(spec),
      on_frame_(options.on_frame),
      program_hash_(hash_of_program(spec)),
      world_(scene),
      program_(scene, std::move(options)) {
  world_.rate = program_.rate();
  world_.missing_fields = (bits(BodyState::field_count) - 1) & ~program_.fields();
}

void ProgramDriver::describe_run(RunInfo& info) const {
  info.rate = world_.rate;
  info.has_contacts = false;
  info.y_down = world_.gravity().y > 0;  // For pictures.
  info.program_hash = program_hash_;
  info.program_engine = engine_;
  info.recorded_fields = static_cast<std::uint8_t>(program_.fields());
  info.clock_version = spec_.clock == ProgramClock::virtual_time ? restep_harness::clock_version : 0;
}

// A game's inputs go by its own clock, so only the program's run knows those of this frame.
void ProgramDriver::measure() { world_.probes.set_inputs(inputs_); }

void ProgramDriver::take_probes(const std::map<std::string, double>& probes) {
  const Scene& scene = world_.scene;
  for (const auto& [name, value] : probes) {
    const auto place = scene.probe_places.find(name);
    if (place != scene.probe_places.end() && scene.probes[place->second].role == ProbeRole::variable) {
      world_.probes.assign(place->second, value);
      continue;
    }
    if (place != scene.probe_places.end() || scene.param_places.contains(name))
      refuse(spec_.at, "the game sets the probe `{}`, which the scene's own `{}` would hide; rename one", name, name);
    const auto [known, is_new] = unlisted_probes_.try_emplace(name, value);
    if (!is_new && known->second == value) continue;
    known->second = value;
    // So that a golden guards it, and a report can name it.
    const std::string call = fmt::format("restep_probe(\"{}\", {})", name, shortest(value));
    world_.unlisted_probes_hash = hash_text(call, world_.unlisted_probes_hash);
    if (world_.notes.empty()) continue;
    world_.notes.push_back({.type = NoteType::probe,
                            .digest = static_cast<std::uint32_t>(hash_text(call)),
                            .text = "restep_probe",
                            .arguments = {{name, shortest(value)}}});
    world_.notes[0].digest ^= world_.notes.back().digest;
  }
}

Id ProgramDriver::existing(ProgramKey key) const {
  const auto found = ids_.find(key);
  require_fitting(found != ids_.end() && world_.entities.exists(found->second));
  return found->second;
}

Id ProgramDriver::id_of(ProgramKey key, Kind kind) const {
  const Id id = existing(key);
  require_fitting(world_.entities.kind(id) == kind);
  return id;
}

void ProgramDriver::leave_world() {
  const std::vector<Id> all = world_.entities.all();
  for (const Kind kind : {Kind::joint, Kind::body}) {
    for (const Id id : all) {
      if (world_.entities.kind(id) == kind) destroy(id);
    }
  }
  ids_.clear();
  keys_.clear();
  leaving_.clear();
  touching_.clear();
}

void ProgramDriver::create(EntityChange& change) {
  require_fitting(!ids_.contains(change.key));
  Id id = no_id;
  if (Body* body = std::get_if<Body>(&change.spec)) {
    if (world_.entities.find(body->name) != no_id)
      refuse(spec_.at, "the program calls a body `{}`, and `names` has given that name to another", body->name);
    id = world_.entities.add(*body, no_id, {});
    world_.add_body(id, *body);
    if (!change.given_name.empty()) names_.ask(id, change.given_name);
    body->name = world_.entities.name(id);  // For a playthrough.
  } else if (const Collider* collider = std::get_if<Collider>(&change.spec)) {
    id = world_.entities.add(*collider, id_of(change.others[0], Kind::body), {});
    if (change.hides_sensor_events) sides_.note_hidden_overlaps(id);
  } else {
    const Id a = id_of(change.others[0], Kind::body);
    const Id b = id_of(change.others[1], Kind::body);
    require_fitting(a != b);
    id = world_.entities.add(std::get<Joint>(change.spec), no_id, {});
    world_.add_joint(id, a, b, std::get<Joint>(change.spec));
    if (!engine_.empty()) world_.drop_whole_turns(id);
  }
  ids_[change.key] = id;
  keys_[id] = change.key;
  world_.changed.push_back(id);
  created_.push_back(id);
  // As in a scene, a new body's colliders have no events of their own.
  if (world_.entities.owner(id) < created_.front()) world_.events.push_back({.type = EventType::spawn, .a = id});
}

void ProgramDriver::update(const EntityChange& change) {
  Registry& entities = world_.entities;
  if (const Body* body = std::get_if<Body>(&change.spec)) {
    const Id id = id_of(change.key, Kind::body);
    if (change.type == EntityChange::Type::teleported) return world_.teleport(id, body->position, body->angle);
    if (world_.update_body(id, *body)) world_.changed.push_back(id);
    const auto& known = entities.get<Body>(id);
    if (known.fixed_rotation == body->fixed_rotation && known.bullet == body->bullet) return;
    Body named = *body;
    named.name = known.name;
    entities.replace(id, std::move(named));
  } else if (const Collider* surface = std::get_if<Collider>(&change.spec)) {
    const Id id = id_of(change.key, Kind::collider);
    const bool is_reshaped = change.type == EntityChange::Type::reshaped;
    if (!is_reshaped && entities.get<Collider>(id).sensor == surface->sensor) return;
    if (change.hides_sensor_events) sides_.note_hidden_overlaps(id);
    Collider collider = is_reshaped ? *surface : entities.get<Collider>(id);
    collider.sensor = surface->sensor;
    entities.replace(id, std::move(collider));
    world_.changed.push_back(id);
  } else if (const Joint* joint = std::get_if<Joint>(&change.spec)) {
    const Id id = id_of(change.key, Kind::joint);
    require_fitting(joint->type == entities.get<Joint>(id).type);
    world_.update_joint(id, *joint);
    world_.changed.push_back(id);
  }
}

void ProgramDriver::destroy(Id id) {
  const auto remove = [&](Id gone) {
    world_.entities.remove(gone);
    world_.gone.push_back(gone);
    leaving_.push_back(gone);
  };
  if (world_.entities.kind(id) == Kind::joint) world_.remove_joint(id);
  if (world_.entities.kind(id) == Kind::body) {
    require_fitting(!world_.has_joints(id));
    for (const Id collider : world_.entities.colliders_of(id)) remove(collider);
    world_.remove_body(id);
  }
  remove(id);
  world_.events.push_back({.type = EventType::destroy, .a = id});
}

// As in a scene, a pair of colliders has at most one begin and one end in a frame.
void ProgramDriver::add_touches(const std::vector<restep_tap::TouchChange>& touches) {
  std::map<std::pair<Id, Id>, bool> is_new;
  for (const restep_tap::TouchChange& touch : touches) {
    require_fitting(ids_.contains(touch.a) && ids_.contains(touch.b));
    Id a = ids_[touch.a];
    Id b = ids_[touch.b];
    require_fitting(world_.entities.kind(a) == Kind::collider && world_.entities.kind(b) == Kind::collider);
    const std::pair<Id, Id> pair = std::minmax(a, b);
    Touching& now = touching_[pair];
    if (is_new.try_emplace(pair, now.contacts == 0).second && now.contacts == 0) {
      const bool is_swapped =
          touch.sensor_a != touch.sensor_b ? touch.sensor_b != 0 : world_.entities.owner(a) > world_.entities.owner(b);
      if (is_swapped) std::swap(a, b);
      const float sign = is_swapped ? -1 : 1;
      now.event = {.type = EventType::sensor_begin,
                   .a = world_.entities.owner(a),
                   .b = world_.entities.owner(b),
                   .collider_a = a,
                   .collider_b = b};
      if (touch.sensor_a == 0 && touch.sensor_b == 0) {
        now.event.type = EventType::contact_begin;
        now.event.numbers = {
            touch.point[0], touch.point[1], sign * touch.normal[0] + 0, sign * touch.normal[1] + 0, touch.speed, 0};
      }
    }
    if (is_contact(now.event.type)) now.event.numbers.back() += touch.impulse;
    now.contacts = std::max(now.contacts + (touch.begins != 0 ? 1 : -1), 0);
  }
  for (const auto& [pair, has_begun] : is_new) {
    auto [contacts, event] = touching_[pair];
    if (has_begun) world_.events.push_back(event);
    if (contacts > 0) continue;
    event.type = is_contact(event.type) ? EventType::contact_end : EventType::sensor_end;
    event.numbers = {};
    world_.events.push_back(event);
    touching_.erase(pair);
  }
}

// So that a failing golden can say whether the program asked for something else, or Box2D answered differently.
void ProgramDriver::add_notes(ProgramFrame& frame) {
  world_.notes = {{.type = NoteType::calls, .digest = static_cast<std::uint32_t>(frame.calls_digest)}};
  for (auto& [key, note] : frame.call_notes) {
    const auto id = ids_.find(key);
    note.a = id != ids_.end() ? id->second : no_id;
    world_.notes.push_back(std::move(note));
  }
}

void ProgramDriver::take_frame() {
  ProgramFrame frame = program_.next();
  for (const Id id : leaving_) ids_.erase(keys_.extract(id).mapped());
  leaving_.clear();
  created_.clear();
  const bool is_new_world = frame.world != world_.world_number;
  if (is_new_world) leave_world();
  world_.world_number = frame.world;
  if (const auto& version = frame.box2d3_version; version && engine_.empty()) {
    engine_ = fmt::format("Box2D {}.{}.{}", (*version)[0], (*version)[1], (*version)[2]);
    sides_.let_sensors_see_any_body();
  }
  for (EntityChange& change : frame.changes) {
    switch (change.type) {
      case EntityChange::Type::created: create(change); break;
      case EntityChange::Type::changed:
      case EntityChange::Type::reshaped:
      case EntityChange::Type::teleported: update(change); break;
      case EntityChange::Type::destroyed: destroy(existing(change.key)); break;
    }
  }
  if (frame.gravity) world_.set_gravity(*frame.gravity);
  if (frame.time_step) world_.add_step(*frame.time_step);
  require_fitting(frame.states.size() == world_.body_count());
  world_.place_bodies(frame.states);
  names_.settle(created_);
  // After all the frame's calls, since a game may make a fixture and then turn it into a sensor.
  sides_.note_changes(world_);
  add_touches(frame.touches);
  if (!spec_.table) add_notes(frame);
  if (is_new_world) world_.notes.push_back({.type = NoteType::world, .text = fmt::format("number {}", frame.world)});
  take_probes(frame.probes);
  inputs_ = frame.inputs;
  if (on_frame_) on_frame_(frame);
  world_.is_blank = frame.is_blank;
  world_.has_quit = program_.has_ended();
}

std::vector<Diagnostic> ProgramDriver::vacuous_expectations() const {
  std::vector<Diagnostic> errors = program_.unused_inputs_and_probes();
  std::ranges::move(names_.never_seen(), std::back_inserter(errors));
  const Inputs& inputs = world_.scene.inputs;
  const auto unplayed = std::ranges::upper_bound(inputs.log, world_.frame, {}, &InputRow::frame);
  // A log that goes by time may well go on after the last step, as through a menu.
  if (world_.has_quit && !inputs.goes_by_clock && unplayed != inputs.log.end() &&
      world_.frame < world_.scene.last_frame)
    errors.push_back(
        error_at(inputs.place_of(*unplayed),
                 fmt::format("the program ended at frame {}, so this row was never played", world_.frame)));
  return errors.empty() ? sides_.vacuous_expectations() : errors;
}

}  // namespace restep
