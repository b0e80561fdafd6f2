#include "program/tap_decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "base/io/encoding.hpp"
#include "program/specs_from_tap.hpp"
#include "scene/fields/tables.hpp"
#include "scene/write/spec_tables.hpp"

namespace restep {

namespace {

using restep_tap::BodyChange;
using restep_tap::BodyValues;
using restep_tap::ContactAnswer;
using restep_tap::Message;
using Order = ProgramCall::Order;

void require_sound(bool holds) {
  if (!holds) break_run("the tap's stream is damaged; the program may have overwritten the tap's memory");
}

template <class Value>
Value take(Reader& reader) {
  std::array<std::uint32_t, sizeof(Value) / 4> fields{};
  reader.raw(fields.data(), sizeof fields);
  return std::bit_cast<Value>(fields);
}

template <class... Floats>
void require_finite(const Floats&... values) {
  const auto is_finite = []<class T>(const T& value) {
    if constexpr (std::is_same_v<T, float>) {
      return std::isfinite(value);
    } else {
      return std::isfinite(value[0]) && std::isfinite(value[1]);
    }
  };
  if (!(is_finite(values) && ...)) break_run("the program gave Box2D a number that isn't finite");
}

template <class Value>
bool differs(const Value& a, const Value& b) {
  using Bytes = std::array<char, sizeof(Value)>;
  return std::bit_cast<Bytes>(a) != std::bit_cast<Bytes>(b);
}

Node node_from(const restep_tap::Pair& pair) { return Node::list({pair[0], pair[1]}); }

template <class Spec>
Node changed_keys(Spec after, Spec before) {
  return keys_that_differ(parts_of(after), parts_of(before), 1);
}

// A jump is more readable as the impulse that it was, and then still adds to the velocity when the scene is changed.
// Box2D keeps no trace of the call, so this looks for a round impulse that has the same effect.
std::optional<restep_tap::Pair> round_impulse(const BodyValues& before, const BodyValues& after) {
  constexpr int round_digits = 4;
  if (after.mass <= 0 || after.mass != before.mass) return std::nullopt;
  restep_tap::Pair impulse{};
  bool explains_more = false;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const float from = before.velocity[axis];
    const float to = after.velocity[axis];
    impulse[axis] = with_digits((static_cast<double>(to) - from) * after.mass, round_digits);
    if (differs(from + (1 / after.mass) * impulse[axis], to)) return std::nullopt;
    explains_more = explains_more || (from != to && with_digits(to, round_digits) != to);
  }
  return explains_more ? std::optional(impulse) : std::nullopt;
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

bool is_automatic_name(std::string_view name) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  return digits < name.size() &&
         std::ranges::count(Strings{"body_", "collider_", "joint_"}, name.substr(0, digits)) != 0;
}

}  // namespace

void TapDecoder::decode(std::string& bytes, std::deque<ProgramFrame>& frames) {
  constexpr std::size_t largest_message = std::size_t{64} << 20;
  std::string_view rest = bytes;
  for (restep_tap::MessageHeader header{}; rest.size() >= sizeof header;) {
    std::memcpy(&header, rest.data(), sizeof header);
    require_sound(header.size <= largest_message && header.type <= Message::states &&
                  has_greeted_ == (header.type != Message::hello));
    if (rest.size() - sizeof header < header.size) break;
    const std::string_view payload = rest.substr(sizeof header, header.size);
    rest.remove_prefix(sizeof header + header.size);
    if (header.type != Message::states) digest_ = hash_text(payload);
    Reader reader(payload, "the tap's stream");
    const bool ends_frame = read_message(header.type, reader, payload.size());
    require_sound(reader.at_end());
    if (!ends_frame) continue;
    frames.push_back(std::exchange(frame_, {}));
    is_in_last_changes_ = false;
    new_bodies_.clear();
  }
  bytes.erase(0, bytes.size() - rest.size());
}

ProgramCall& TapDecoder::add(Verb verb, ProgramKey key, Node values) {
  ProgramCall& call = frame_.calls.emplace_back();
  call.verb = verb;
  call.order = is_in_last_changes_ ? Order::last : Order::between;
  call.key = key;
  call.values = std::move(values);
  call.digest = digest_;
  return call;
}

// Returns whether it ends a frame.
bool TapDecoder::read_message(Message type, Reader& reader, std::size_t size) {
  switch (type) {
    case Message::hello:
      if (take<std::uint32_t>(reader) != restep_tap::stream_version)
        refuse("the program was linked with the restep::tap of another version; build it again");
      has_greeted_ = true;
      break;
    case Message::body: read_body(take<BodyChange>(reader)); break;
    case Message::name: {
      const auto key = take<ProgramKey>(reader);
      read_name(key, reader.take(size - sizeof key));
      break;
    }
    case Message::fixture: read_fixture(reader); break;
    case Message::surface: {
      const auto [key, refilters, before, after] = take<restep_tap::SurfaceChange>(reader);
      require_finite(after.density, after.friction, after.restitution, after.restitution_threshold);
      ProgramCall& call = add(Verb::set, key, changed_keys(collider_from(after), collider_from(before)));
      call.spec = collider_from(after);
      if (refilters != 0) call.values.set("mask", after.mask);
      if (refilters != 0) call.order = Order::structure;
      break;
    }
    case Message::joint: read_joint(take<restep_tap::JointChange>(reader)); break;
    case Message::destroy: add(Verb::destroy, take<ProgramKey>(reader), {}).order = Order::structure; break;
    case Message::gravity: {
      const auto gravity = take<restep_tap::Pair>(reader);
      require_finite(gravity);
      add(Verb::set, 0, Node::table({{"gravity", node_from(gravity)}}));
      break;
    }
    case Message::last_changes: is_in_last_changes_ = true; break;
    case Message::force: {
      const auto [key, force, torque] = take<restep_tap::SteadyForce>(reader);
      require_finite(force, torque);
      if (force != restep_tap::Pair{}) add(Verb::force, key, node_from(force));
      if (torque != 0) add(Verb::torque, key, torque);
      break;
    }
    case Message::step:
      frame_.step = take<restep_tap::StepSettings>(reader);
      require_finite(frame_.step->time);
      break;
    case Message::touch: frame_.touches.push_back(take<restep_tap::TouchChange>(reader)); break;
    case Message::rule: read_rule(reader); break;
    case Message::trouble: frame_.troubles.push_back(as_utf8(std::string(reader.take(size)))); break;
    case Message::states:
      frame_.states.resize(size / sizeof(BodyState));
      if (!frame_.states.empty()) reader.raw(frame_.states.data(), frame_.states.size() * sizeof(BodyState));
      return true;
  }
  return false;
}

void TapDecoder::read_body(const BodyChange& change) {
  const BodyValues& now = change.after;
  require_sound(now.type <= 2 && change.cause <= BodyChange::reweighed && change.key != 0);
  require_finite(now.position, now.angle, now.velocity, now.omega, now.linear_damping, now.angular_damping,
                 now.gravity_scale, now.mass, now.inertia, now.local_center);
  Body body = body_from(now);
  const auto set = [&](Order order, Node values) {
    ProgramCall& call = add(Verb::set, change.key, std::move(values));
    call.order = order;
    call.spec = std::move(body);
  };
  switch (change.cause) {
    case BodyChange::created:
      body.name = fmt::format("body_{}", bodies_++);
      new_bodies_[change.key] = frame_.calls.size();
      add(Verb::spawn, change.key, {}).spec = std::move(body);
      return;
    case BodyChange::edited: return read_edit(change);
    case BodyChange::teleported:
      return set(Order::teleport, Node::table({{"position", node_from(now.position)}, {"angle", now.angle}}));
    case BodyChange::retyped: return set(Order::structure, Node::table({{"type", word(body.type)}}));
    case BodyChange::switched: return set(Order::structure, Node::table({{"enabled", body.enabled}}));
    case BodyChange::fixed: return set(Order::between, Node::table({{"fixed_rotation", body.fixed_rotation}}));
    case BodyChange::reweighed: return set(Order::between, Node::table());
  }
}

// What changes at most frames gets a call of its own, so that it can become a column of a log.
void TapDecoder::read_edit(const BodyChange& change) {
  BodyValues before = change.before;
  const BodyValues& now = change.after;
  const Body body = body_from(now);
  const auto set = [&](Node values) {
    if (!values.items.empty()) add(Verb::set, change.key, std::move(values)).spec = body;
  };
  Node settings = Node::table();
  if (now.bullet != before.bullet) settings.set("bullet", body.bullet);
  if (now.can_sleep != before.can_sleep) settings.set("can_sleep", body.can_sleep);
  if (differs(now.linear_damping, before.linear_damping)) settings.set("linear_damping", now.linear_damping);
  if (differs(now.angular_damping, before.angular_damping)) settings.set("angular_damping", now.angular_damping);
  if (differs(now.gravity_scale, before.gravity_scale)) settings.set("gravity_scale", now.gravity_scale);
  set(std::move(settings));
  if (now.mass != before.mass || now.inertia != before.inertia || differs(now.local_center, before.local_center) ||
      differs(now.world_center, before.world_center))
    set(Node::table({{"mass", now.mass}, {"center_of_mass", node_from(now.local_center)}, {"inertia", now.inertia}}));
  if (now.awake != before.awake || change.was_woken != 0) set(Node::table({{"awake", now.awake != 0}}));
  if (now.awake < before.awake) std::tie(before.velocity, before.omega) = std::pair(restep_tap::Pair{}, 0.0F);

  const bool is_whole = change.velocity_was_bent != 0;
  if (is_whole || differs(now.omega, before.omega)) set(Node::table({{"angular_velocity", now.omega}}));
  if (!is_whole && !differs(now.velocity, before.velocity)) return;
  if (const auto impulse = is_whole || now.enabled == 0 ? std::nullopt : round_impulse(before, now)) {
    add(Verb::impulse, change.key, node_from(*impulse)).spec = body;
    return;
  }
  Node velocity = node_from(now.velocity);
  for (std::size_t axis = 0; axis < 2 && !is_whole; ++axis) {
    if (!differs(now.velocity[axis], before.velocity[axis])) velocity.items[axis] = axis == 0 ? "it.vx" : "it.vy";
  }
  set(Node::table({{"velocity", std::move(velocity)}}));
}

void TapDecoder::read_fixture(Reader& reader) {
  using restep_tap::NewFixture;
  const auto fixture = take<NewFixture>(reader);
  std::vector<restep_tap::Pair> points;
  while (!reader.at_end()) require_finite(points.emplace_back(take<restep_tap::Pair>(reader)));
  constexpr std::array<std::size_t, 4> least{0, 2, 3, 4};
  require_sound(fixture.form <= NewFixture::chain && fixture.count >= least[fixture.form] &&
                points.size() == std::size_t{fixture.count} * (fixture.form == NewFixture::polygon ? 2 : 1));
  const restep_tap::SurfaceValues& surface = fixture.surface;
  require_finite(fixture.radius, fixture.center, surface.density, surface.friction, surface.restitution,
                 surface.restitution_threshold);
  constexpr float skin = 2 * 0.005F;
  if (fixture.form != NewFixture::circle && fixture.radius != skin)
    frame_.troubles.emplace_back("it gave a polygon or an edge a radius of its own");
  ProgramCall& call = add(Verb::spawn, fixture.key, {});
  call.order = Order::structure;
  call.others[0] = fixture.body;
  call.spec = collider_from(fixture, points);
}

void TapDecoder::read_joint(const restep_tap::JointChange& change) {
  require_sound(std::max(change.before.type, change.after.type) <= restep_tap::JointValues::mouse);
  require_finite(change.after.anchor_a, change.after.anchor_b, change.after.axis, change.after.target);
  Joint joint = joint_from(change.after);
  if (change.is_new != 0) joint.name = fmt::format("joint_{}", joints_++);
  ProgramCall& call = change.is_new != 0 ? add(Verb::spawn, change.key, {})
                                         : add(Verb::set, change.key, changed_keys(joint, joint_from(change.before)));
  call.others = change.joined;
  call.spec = std::move(joint);
}

void TapDecoder::read_rule(Reader& reader) {
  const auto [a, b, is_filter] = take<restep_tap::RuleChange>(reader);
  std::vector<ContactAnswer> answers;
  while (!reader.at_end()) answers.push_back(take<ContactAnswer>(reader));
  Node tables = Node::list();
  for (std::size_t update = 0; update < answers.size(); ++update) {
    for (Node& table : tables_from(answers[update])) {
      if (answers.size() > 1) table.set("update", update);
      tables.items.push_back(std::move(table));
    }
  }
  ProgramCall& call = add(Verb::contact, a, std::move(tables));
  call.others[0] = b;
  call.is_filter = is_filter != 0;
}

// The second "bullet" is "bullet_1". Characters that mean something in a selector become "_".
void TapDecoder::read_name(ProgramKey key, std::string_view text) {
  const auto place = new_bodies_.find(key);
  if (place == new_bodies_.end()) return;
  constexpr std::size_t longest = 200;
  std::string wanted = as_utf8(std::string(text.substr(0, longest)));
  std::ranges::replace_if(wanted, [](char c) { return is_control(c) || std::strchr("{}*?#$", c) != nullptr; }, '_');
  if (wanted.empty()) return;
  if (is_automatic_name(wanted + "_0") || is_automatic_name(wanted) || wanted == "world" || wanted == "event" ||
      wanted == "it")
    wanted += "_";
  std::string name = wanted;
  while (given_names_.contains(name)) name = fmt::format("{}_{}", wanted, ++given_names_[wanted]);
  given_names_[name] = 0;
  std::get<Body>(frame_.calls[place->second].spec).name = name;
}

}  // namespace restep
