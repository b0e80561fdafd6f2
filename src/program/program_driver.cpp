#include "program/program_driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <type_traits>

#include "base/hash.hpp"
#include "base/toml.hpp"
#include "model/selector.hpp"
#include "scene/fields/tables.hpp"
#include "scene/write/spec_tables.hpp"

namespace restep {

namespace {

void require_fitting(bool fits) {
  if (!fits)
    break_run(
        "the tap lost track of the program's world; link-time optimisation may have hidden calls to Box2D from it");
}

// "friction = 0.5; sensor = true". A long list of points is cut short.
std::string listed(const Node& table) {
  constexpr std::size_t longest = 80;
  Strings keys;
  for (const Node& entry : table.items) {
    if (entry.key != "name") keys.push_back(fmt::format("{} = {}", entry.key, toml_value(entry).substr(0, longest)));
  }
  return join(keys, "; ");
}

Node unusual_keys(const ProgramCall& call) {
  return std::visit(
      []<class Spec>(Spec spec) {
        if constexpr (std::is_same_v<Spec, std::monostate>) {
          return Node();
        } else {
          Spec usual;
          return keys_that_differ(parts_of(spec), parts_of(usual), 1);
        }
      },
      call.spec);
}

// "force = [9, 0]". A call with several values has them after " with ", so that a report can show those that changed.
std::string text_of(const ProgramCall& call) {
  if (call.verb == Verb::destroy) return word(call.verb);
  if (call.verb == Verb::spawn) return "spawn with " + listed(unusual_keys(call));
  if (call.verb == Verb::contact) {
    return (call.is_filter ? "the contact filter's answer with " : "what PreSolve or BeginContact did with ") +
           (call.values.items.empty() ? "" : listed(call.values.items[0]));
  }
  if (call.verb != Verb::set) return fmt::format("{} = {}", word(call.verb), toml_value(call.values));
  Strings keys;
  for (const Node& entry : call.values.items) keys.push_back(fmt::format("{} = {}", entry.key, toml_value(entry)));
  return join(keys, ", ");
}

}  // namespace

ProgramDriver::ProgramDriver(const Scene& scene, const ProgramSpec& spec, ProgramOptions options)
    : spec_(spec), world_(scene), program_(scene, std::move(options)), unseen_names_(spec.names) {
  world_.rate = program_.rate();
  world_.missing_fields = (bits(BodyState::field_count) - 1) & ~program_.fields();
}

void ProgramDriver::describe_run(RunInfo& info) const {
  info.rate = world_.rate;
  info.has_contacts = false;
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
    const auto [known, is_new] = unlisted_probes_.try_emplace(name, value);
    if (!is_new && known->second == value) continue;
    known->second = value;
    // So that a golden guards it, and a report can name it.
    const std::string call = fmt::format("restep_probe(\"{}\", {})", name, shortest(value));
    world_.unlisted_probes_hash = hash_text(call, world_.unlisted_probes_hash);
    if (world_.notes.empty()) continue;
    world_.notes.push_back({.digest = static_cast<std::uint32_t>(hash_text(call)), .text = call});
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

// After all the frame's calls, since a game may make a fixture and then turn it into a sensor.
void ProgramDriver::note_sides(const ProgramFrame& frame) {
  for (const ProgramCall& call : frame.calls) {
    const auto found = ids_.find(call.key);
    const bool may_change_a_side =
        call.verb == Verb::spawn ||
        (call.verb == Verb::set && (call.values.find("type") != nullptr || call.values.find("sensor") != nullptr));
    if (!may_change_a_side || found == ids_.end() || !world_.entities.exists(found->second)) continue;
    const Id id = found->second;
    for (const Id collider :
         world_.entities.kind(id) == Kind::collider ? std::vector{id} : world_.entities.colliders_of(id)) {
      const Id body = world_.entities.owner(collider);
      sides_.note(world_.entities.name(body), world_.body(body).motion, world_.entities.get<Collider>(collider).sensor);
    }
  }
}

void ProgramDriver::spawn(const ProgramCall& call) {
  require_fitting(!ids_.contains(call.key));
  Id id = no_id;
  if (const Body* body = std::get_if<Body>(&call.spec)) {
    world_.add_body(id = world_.entities.add(*body, no_id, {}), *body);
  } else if (const Collider* collider = std::get_if<Collider>(&call.spec)) {
    id = world_.entities.add(*collider, id_of(call.others[0], Kind::body), {});
  } else {
    const Joint& joint = std::get<Joint>(call.spec);
    const Id a = id_of(call.others[0], Kind::body);
    const Id b = id_of(call.others[1], Kind::body);
    require_fitting(a != b);
    world_.add_joint(id = world_.entities.add(joint, no_id, {}), a, b, joint);
  }
  ids_[call.key] = id;
  keys_[id] = call.key;
  world_.changed.push_back(id);
  if (first_new_id_ == no_id) first_new_id_ = id;
  if (world_.entities.owner(id) < first_new_id_) world_.events.push_back({.type = EventType::spawn, .a = id});
  std::erase_if(unseen_names_,
                [&](const auto& entry) { return pattern_matches(entry.first, world_.entities.name(id), {}); });
}

void ProgramDriver::set(const ProgramCall& call) {
  if (call.key == 0) {
    const Node& gravity = call.values["gravity"];
    return world_.set_gravity({gravity.items.at(0).number, gravity.items.at(1).number});
  }
  if (const Body* body = std::get_if<Body>(&call.spec)) {
    const Id id = id_of(call.key, Kind::body);
    if (call.order == ProgramCall::Order::teleport) return world_.teleport(id, body->position, body->angle);
    if (world_.update_body(id, *body)) world_.changed.push_back(id);
  } else if (const Collider* surface = std::get_if<Collider>(&call.spec)) {
    const Id id = id_of(call.key, Kind::collider);
    Collider collider = world_.entities.get<Collider>(id);
    if (std::exchange(collider.sensor, surface->sensor) != surface->sensor) world_.changed.push_back(id);
    world_.entities.replace(id, std::move(collider));
  } else if (const Joint* joint = std::get_if<Joint>(&call.spec)) {
    const Id id = id_of(call.key, Kind::joint);
    require_fitting(joint->type == world_.entities.get<Joint>(id).type);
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
void ProgramDriver::add_notes(const ProgramFrame& frame) {
  const std::size_t most_notes = has_begun_ ? 16 : 256;
  std::uint64_t digest = frame.step ? hash_text(bytes_of(std::span(&*frame.step, 1))) : 0;
  world_.notes = {{.type = NoteType::calls}};
  if (frame.step && world_.frame == 0) {
    world_.notes.push_back({.digest = static_cast<std::uint32_t>(digest),
                            .text = fmt::format("Step({}, {}, {})", shortest(frame.step->time),
                                                frame.step->velocity_iterations, frame.step->position_iterations)});
  }
  for (const ProgramCall& call : frame.calls) {
    if (call.verb == Verb::set && call.values.items.empty()) continue;
    digest = hash_mix(digest, call.digest);
    const auto id = ids_.find(call.key);
    if (world_.notes.size() <= most_notes)
      world_.notes.push_back({.a = id != ids_.end() ? id->second : no_id,
                              .digest = static_cast<std::uint32_t>(call.digest),
                              .text = text_of(call)});
  }
  world_.notes[0].digest = static_cast<std::uint32_t>(digest);
}

void ProgramDriver::take_frame() {
  const ProgramFrame frame = program_.next();
  for (const Id id : std::exchange(leaving_, {})) ids_.erase(keys_.extract(id).mapped());
  first_new_id_ = no_id;
  for (const ProgramCall& call : frame.calls) {
    if (call.verb == Verb::spawn) spawn(call);
    if (call.verb == Verb::set) set(call);
    if (call.verb == Verb::destroy) destroy(existing(call.key));
  }
  require_fitting(frame.states.size() == world_.body_count());
  world_.place_bodies(frame.states);
  if (!sides_.empty()) note_sides(frame);
  add_touches(frame.touches);
  if (!spec_.table) add_notes(frame);
  has_begun_ = true;
  take_probes(frame.probes);
  inputs_ = frame.inputs;
  world_.is_blank = frame.is_blank;
  world_.has_quit = program_.has_ended();
}

std::vector<Diagnostic> ProgramDriver::vacuous_expectations() const {
  std::vector<Diagnostic> errors = program_.unused_inputs_and_probes();
  for (const auto& [name, at] : unseen_names_) {
    errors.push_back(
        error_at(at, fmt::format("the program never had a body or joint `{}`; its bodies are `body_0`, `body_1` "
                                 "and so on, unless it names them",
                                 name)));
  }
  return errors.empty() ? sides_.vacuous_expectations() : errors;
}

}  // namespace restep
