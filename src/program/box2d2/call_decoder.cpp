#include "program/box2d2/call_decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <type_traits>
#include <utility>

#include "base/hash.hpp"
#include "base/io/encoding.hpp"
#include "base/toml.hpp"
#include "program/box2d2/specs_from_tap.hpp"
#include "program/tap_reading.hpp"
#include "scene/fields/tables.hpp"
#include "scene/write/spec_tables.hpp"

namespace restep {

namespace {

using restep_tap::BodyChange;
using restep_tap::BodyValues;
using restep_tap::ContactAnswer;
using restep_tap::Message;
using restep_tap::NewFixture;
using Order = ReplayCall::Order;
using ChangeType = EntityChange::Type;

constexpr int round_digits = 4;

template <class Value>
bool differs(const Value& a, const Value& b) {
  using Bytes = std::array<char, sizeof(Value)>;
  return std::bit_cast<Bytes>(a) != std::bit_cast<Bytes>(b);
}

Node node_from(const restep_tap::Pair& pair) { return Node::list({pair[0], pair[1]}); }

// Box2D keeps no trace of an impulse, so this looks for a round one that has the same effect.
std::optional<restep_tap::Pair> round_impulse(const BodyValues& before, const BodyValues& after) {
  if (after.mass <= 0 || after.mass != before.mass || after.enabled == 0) return std::nullopt;
  restep_tap::Pair impulse{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const float from = before.velocity[axis];
    const float to = after.velocity[axis];
    impulse[axis] = with_digits((static_cast<double>(to) - from) * after.mass, round_digits);
    if (differs(from + (1 / after.mass) * impulse[axis], to)) return std::nullopt;
  }
  return impulse;
}

std::size_t least_points(NewFixture::Form form) {
  switch (form) {
    case NewFixture::circle: return 0;
    case NewFixture::edge: return 2;
    case NewFixture::polygon: return 3;
    case NewFixture::chain: return 4;
  }
  return SIZE_MAX;
}

std::vector<Node> tables_from(const ContactAnswer& answer) {
  const auto changes = [&](ContactAnswer::Change change) { return (answer.changes & change) != 0; };
  require_finite(answer.friction, answer.restitution, answer.restitution_threshold, answer.tangent_speed);
  std::vector<Node> tables(2, Node::table());
  Node& first = tables[0];
  if (changes(ContactAnswer::never_collides)) first.set("collide", "never");
  if (changes(ContactAnswer::always_collides)) first.set("collide", "always");
  if (changes(ContactAnswer::disabled)) first.set("enabled", false);
  if (changes(ContactAnswer::other_friction)) first.set("friction", answer.friction);
  if (changes(ContactAnswer::other_restitution)) first.set("restitution", answer.restitution);
  if (changes(ContactAnswer::other_threshold)) first.set("restitution_threshold", answer.restitution_threshold);
  if (changes(ContactAnswer::other_speed)) first.set("tangent_speed", answer.tangent_speed);
  for (std::size_t side = 0; side < 2; ++side) {
    const ContactAnswer::BodyPush& push = answer.pushes[side];
    require_finite(push.velocity, push.omega, push.force, push.torque);
    if (push.sets_velocity != 0) {
      tables[side].set("velocity", node_from(push.velocity));
      tables[side].set("angular_velocity", push.omega);
    }
    if (push.sets_force != 0) {
      tables[side].set("force", node_from(push.force));
      tables[side].set("torque", push.torque);
    }
  }
  // The scene writer fills in the names.
  tables[1].set("target", true);
  if (tables[1].items.size() == 1) tables.pop_back();
  if (tables[0].items.empty()) tables.erase(tables.begin());
  return tables;
}

}  // namespace

void CallDecoder::read(Message type, std::string_view payload) {
  Reader reader(payload, "the tap's stream");
  message_digest_ = hash_text(payload);
  switch (type) {
    case Message::body: read_body(take_struct<BodyChange>(reader)); break;
    case Message::fixture: read_fixture(reader); break;
    case Message::surface: read_surface(take_struct<restep_tap::SurfaceChange>(reader)); break;
    case Message::joint: read_joint(take_struct<restep_tap::JointChange>(reader)); break;
    case Message::joint_reset: read_joint_reset(take_struct<restep_tap::JointReset>(reader)); break;
    case Message::destroy: {
      const auto key = take_struct<ProgramKey>(reader);
      add_change({.type = ChangeType::destroyed, .key = key});
      add_call({.verb = Verb::destroy, .order = Order::structure, .key = key}, "destroy", {});
      distance_joints_.erase(key);
      break;
    }
    case Message::gravity: {
      const auto gravity = take_struct<restep_tap::Pair>(reader);
      require_finite(gravity);
      frame_.gravity = {gravity[0], gravity[1]};
      add_set(0, order_, {}, Node::table({{"gravity", node_from(gravity)}}));
      break;
    }
    case Message::last_changes: order_ = Order::last; break;
    case Message::force: {
      const auto [key, force, torque] = take_struct<restep_tap::SteadyForce>(reader);
      require_finite(force, torque);
      const auto add = [&, body = key](Verb verb, const Node& value) {
        add_call({.verb = verb, .order = order_, .key = body, .values = value}, {},
                 Node::table({{word(verb).c_str(), value}}));
      };
      if (force != restep_tap::Pair{}) add(Verb::force, node_from(force));
      if (torque != 0) add(Verb::torque, torque);
      break;
    }
    case Message::step: read_step(take_struct<restep_tap::StepSettings>(reader)); break;
    case Message::rule: read_rule(reader); break;
    case Message::unreplayable: frame_.unreplayable.push_back(as_utf8(std::string(reader.take(payload.size())))); break;
    default: require_sound(false);
  }
  require_sound(reader.at_end());
}

void CallDecoder::end_frame() {
  frame_.calls_digest = frame_.step ? hash_text(bytes_of(std::span(&std::as_const(*frame_.step), 1))) : 0;
  for (const std::uint64_t digest : call_digests_) frame_.calls_digest = hash_mix(frame_.calls_digest, digest);
  call_digests_.clear();
  order_ = Order::between;
  is_first_frame_ = false;
}

std::size_t CallDecoder::add_change(EntityChange change) {
  frame_.changes.push_back(std::move(change));
  return frame_.changes.size() - 1;
}

bool CallDecoder::wants_note() const { return frame_.call_notes.size() < (is_first_frame_ ? 256U : 16U); }

void CallDecoder::add_note(ProgramKey key, std::string name, const Node& arguments) {
  constexpr std::size_t longest = 80;  // A long list of points is cut short.
  Note note{.digest = static_cast<std::uint32_t>(message_digest_), .text = std::move(name)};
  for (const Node& entry : arguments.items) {
    if (entry.key != "name") note.arguments.emplace_back(entry.key, toml_value(entry).substr(0, longest));
  }
  frame_.call_notes.emplace_back(key, std::move(note));
}

void CallDecoder::add_call(ReplayCall call, std::string name, const Node& arguments) {
  call_digests_.push_back(message_digest_);
  if (wants_note()) add_note(call.key, std::move(name), arguments);
  frame_.calls.push_back(std::move(call));
}

void CallDecoder::add_set(ProgramKey key, Order order, std::optional<std::size_t> change, const Node& values) {
  if (!values.items.empty()) add_call({.order = order, .key = key, .change = change, .values = values}, {}, values);
}

void CallDecoder::add_spawn(EntityChange change, Order order) {
  const auto unusual_keys = []<class Spec>(const Spec& spec) {
    if constexpr (std::is_same_v<Spec, std::monostate>) {
      return Node();
    } else {
      return changed_keys(spec, Spec());
    }
  };
  const Node arguments = wants_note() ? std::visit(unusual_keys, change.spec) : Node();
  const ProgramKey key = change.key;
  change.type = ChangeType::created;
  add_call({.verb = Verb::spawn, .order = order, .key = key, .change = add_change(std::move(change))}, "spawn",
           arguments);
}

void CallDecoder::read_body(const BodyChange& change) {
  const BodyValues& now = change.after;
  require_sound(now.type <= 2 && change.key != 0);
  require_finite(now.position, now.angle, now.velocity, now.omega, now.linear_damping, now.angular_damping,
                 now.gravity_scale, now.mass, now.inertia, now.local_center);
  Body body = body_from(now);
  if (change.cause == BodyChange::created) {
    body.name = fmt::format("body_{}", bodies_++);
    return add_spawn({.key = change.key, .spec = std::move(body)}, order_);
  }
  const ChangeType type = change.cause == BodyChange::teleported ? ChangeType::teleported : ChangeType::changed;
  const std::size_t place = add_change({.type = type, .key = change.key, .spec = body});
  const auto set = [&](Order order, const Node& values) { add_set(change.key, order, place, values); };
  switch (change.cause) {
    case BodyChange::created:
    case BodyChange::mass_updated: return;
    case BodyChange::edited: return read_edit(change, order_);
    case BodyChange::edited_in_callback: return read_edit(change, Order::callback);
    case BodyChange::teleported:
      return set(Order::teleport, Node::table({{"position", node_from(now.position)}, {"angle", now.angle}}));
    case BodyChange::set_type: return set(Order::structure, Node::table({{"type", word(body.type)}}));
    case BodyChange::set_enabled: return set(Order::structure, Node::table({{"enabled", body.enabled}}));
    case BodyChange::set_fixed_rotation:
      return set(Order::between, Node::table({{"fixed_rotation", body.fixed_rotation}}));
  }
  require_sound(false);
}

// What changes at most frames gets a call of its own, so that it can become a column of a log.
void CallDecoder::read_edit(const BodyChange& change, Order order) {
  BodyValues before = change.before;
  const BodyValues& now = change.after;
  const auto set = [&](const Node& values) { add_set(change.key, order, frame_.changes.size() - 1, values); };
  Node settings = Node::table();
  if (now.bullet != before.bullet) settings.set("bullet", now.bullet != 0);
  if (now.can_sleep != before.can_sleep) settings.set("can_sleep", now.can_sleep != 0);
  if (differs(now.linear_damping, before.linear_damping)) settings.set("linear_damping", now.linear_damping);
  if (differs(now.angular_damping, before.angular_damping)) settings.set("angular_damping", now.angular_damping);
  if (differs(now.gravity_scale, before.gravity_scale)) settings.set("gravity_scale", now.gravity_scale);
  set(settings);
  if (now.mass != before.mass || now.inertia != before.inertia || differs(now.local_center, before.local_center) ||
      differs(now.world_center, before.world_center))
    set(Node::table({{"mass", now.mass}, {"center_of_mass", node_from(now.local_center)}, {"inertia", now.inertia}}));
  if (now.awake != before.awake || change.was_woken != 0) set(Node::table({{"awake", now.awake != 0}}));
  if (now.awake < before.awake) {
    before.velocity = {};
    before.omega = 0;
  }
  const bool is_whole = change.sets_whole_velocity != 0;
  if (is_whole || differs(now.omega, before.omega)) set(Node::table({{"angular_velocity", now.omega}}));
  if (is_whole) return set(Node::table({{"velocity", node_from(now.velocity)}}));
  if (differs(now.velocity, before.velocity)) read_velocity(change, before, order);
}

// A jump is more readable as the impulse that it was, and then still adds to the velocity when the scene is changed.
// Where a round impulse gives a round velocity, the program may have asked for either.
void CallDecoder::read_velocity(const BodyChange& change, const BodyValues& before, Order order) {
  const BodyValues& now = change.after;
  Node velocity = Node::list({"it.vx", "it.vy"});
  Node components = Node::table();
  bool is_round = true;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const float value = now.velocity[axis];
    if (!differs(value, before.velocity[axis])) continue;
    velocity.items[axis] = value;
    components.set(axis == 0 ? "vx" : "vy", value);
    is_round = is_round && with_digits(value, round_digits) == value;
  }
  ReplayCall call{.order = order,
                  .key = change.key,
                  .change = frame_.changes.size() - 1,
                  .values = Node::table({{"velocity", std::move(velocity)}})};
  const std::optional<restep_tap::Pair> impulse = round_impulse(before, now);
  if (!impulse) return add_call(std::move(call), {}, components);
  if (!is_round) {
    call.verb = Verb::impulse;
    call.values = node_from(*impulse);
  }
  const bool is_noted = wants_note();
  add_call(std::move(call), {}, Node::table({{"impulse", node_from(*impulse)}}));
  if (!is_noted || !is_round) return;
  Strings others;
  for (const Node& entry : components.items) others.push_back(fmt::format("{} = {}", entry.key, toml_value(entry)));
  frame_.call_notes.back().second.arguments[0].second += fmt::format(" (or {})", join(others, ", "));
}

void CallDecoder::read_fixture(Reader& reader) {
  const auto fixture = take_struct<NewFixture>(reader);
  std::vector<restep_tap::Pair> points;
  while (!reader.at_end()) require_finite(points.emplace_back(take_struct<restep_tap::Pair>(reader)));
  require_sound(fixture.count >= least_points(fixture.form) &&
                points.size() == std::size_t{fixture.count} * (fixture.form == NewFixture::polygon ? 2 : 1));
  const restep_tap::SurfaceValues& surface = fixture.surface;
  require_finite(fixture.radius, fixture.center, surface.density, surface.friction, surface.restitution,
                 surface.restitution_threshold);
  constexpr float skin = 2 * 0.005F;
  if (fixture.form != NewFixture::circle && fixture.radius != skin)
    frame_.unreplayable.emplace_back("it gave a polygon or an edge a radius of its own");
  add_spawn({.key = fixture.key, .others = {fixture.body}, .spec = collider_from(fixture, points)}, Order::structure);
}

void CallDecoder::read_surface(const restep_tap::SurfaceChange& change) {
  const restep_tap::SurfaceValues& now = change.after;
  require_finite(now.density, now.friction, now.restitution, now.restitution_threshold);
  Node values = changed_keys(collider_from(now), collider_from(change.before));
  if (change.refilters != 0) values.set("mask", now.mask);
  add_set(change.key, change.refilters != 0 ? Order::structure : order_,
          add_change({.key = change.key, .spec = collider_from(now)}), values);
}

void CallDecoder::read_joint(const restep_tap::JointChange& change) {
  require_finite(change.after.anchor_a, change.after.anchor_b, change.after.axis, change.after.target);
  Joint joint = joint_from(change.after);
  if (joint.type == JointType::distance) distance_joints_[change.key] = change.after;
  if (change.is_new != 0) {
    joint.name = fmt::format("joint_{}", joints_++);
    return add_spawn({.key = change.key, .others = change.joined, .spec = std::move(joint)}, order_);
  }
  const Node values = changed_keys(joint, joint_from(change.before));
  add_set(change.key, order_, add_change({.key = change.key, .spec = std::move(joint)}), values);
}

// Only a replay needs it: the values are the same, and any effect shows in the poses.
void CallDecoder::read_joint_reset(const restep_tap::JointReset& reset) {
  require_sound(distance_joints_.contains(reset.key));
  const Joint joint = joint_from(distance_joints_[reset.key]);
  Node values = Node::table();
  if (reset.length != 0) values.set("length", joint.length.value_or(0));
  if (reset.min_length != 0) values.set("min_length", joint.min_length.value_or(0));
  if (reset.max_length != 0) values.set("max_length", joint.max_length.value_or(0));
  frame_.calls.push_back({.order = order_, .key = reset.key, .values = std::move(values)});
}

void CallDecoder::read_step(const restep_tap::StepSettings& step) {
  require_finite(step.time);
  frame_.step = step;
  frame_.time_step = step.time;
  if (last_step_ && !differs(step, *last_step_)) return;
  last_step_ = step;
  add_note(0, "Step",
           Node::table({{"time_step", step.time},
                        {"velocity_iterations", step.velocity_iterations},
                        {"position_iterations", step.position_iterations},
                        {"warm_starting", step.warm_starting != 0},
                        {"continuous", step.continuous != 0},
                        {"sleep", step.sleep != 0},
                        {"block_solver", step.block_solver != 0}}));
}

void CallDecoder::read_rule(Reader& reader) {
  const auto [a, b, is_filter] = take_struct<restep_tap::RuleChange>(reader);
  std::vector<ContactAnswer> answers;
  while (!reader.at_end()) answers.push_back(take_struct<ContactAnswer>(reader));
  Node tables = Node::list();
  for (std::size_t update = 0; update < answers.size(); ++update) {
    for (Node& table : tables_from(answers[update])) {
      if (answers.size() > 1) table.set("update", update);
      tables.items.push_back(std::move(table));
    }
  }
  const Node first = tables.items.empty() ? Node() : tables.items[0];
  add_call({.verb = Verb::contact, .key = a, .values = std::move(tables), .other = b, .is_filter = is_filter != 0},
           is_filter != 0 ? "the contact filter's answer" : "what PreSolve or BeginContact did", first);
}

}  // namespace restep
