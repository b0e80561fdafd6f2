#include "program/program_world.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "driver/driver.hpp"

namespace restep {

namespace {

// Probes are hashed, so these round after each operation, as Box2D's functions of the same purpose do.
float narrow(double value) { return static_cast<float>(value); }
Vec narrow(Vec v) { return {narrow(v.x), narrow(v.y)}; }
Vec world_vector(const Pose& pose, Vec v) {
  return narrow(narrow(pose.x_axis * v.x) + narrow(perpendicular(pose.x_axis) * v.y));
}
Vec world_point(const Pose& pose, Vec local) { return narrow(world_vector(pose, local) + pose.origin); }
Vec local_point(const Pose& pose, Vec point) {
  return world_vector({.x_axis = {pose.x_axis.x, -pose.x_axis.y}}, narrow(point - pose.origin));
}
Vec point_velocity(const BodyInfo& body, Vec point) {
  return narrow(body.velocity + narrow(perpendicular(narrow(point - body.center)) * body.omega));
}
double narrow_length(Vec v) { return std::sqrt(narrow(v.x * v.x) + narrow(v.y * v.y)); }

double distance_outside(double value, Vec range) { return std::max({0.0, range.x - value, value - range.y}); }

void measure_along_axis(const Joint& joint, const BodyInfo& a, Vec offset, Vec velocity, JointInfo& info) {
  Vec local_axis = narrow(joint.axis.value_or(Vec{}));
  if (const double size = narrow_length(local_axis); joint.type == JointType::prismatic && size > 0)
    local_axis = narrow(local_axis * narrow(1 / size));
  const Vec axis = world_vector(a.pose, local_axis);
  info.translation = dot(offset, axis);
  info.speed = dot(velocity, axis);
  const double overrun = distance_outside(info.translation, narrow(joint.limits.value_or(Vec{})));
  info.error = length({cross(axis, offset), joint.limits_enabled ? overrun : 0});
}

void measure_pulley(const Joint& joint, Vec on_a, Vec on_b, const BodyInfo& b, JointInfo& info) {
  const Vec rope_b = narrow(on_b - narrow(joint.ground_b));
  const double length_a = narrow_length(narrow(on_a - narrow(joint.ground_a)));
  const double length_b = narrow_length(rope_b);
  const float ratio = narrow(joint.ratio);
  const float rest_b = narrow(joint.length_b.value_or(0));
  info.length = length_a + length_b;
  info.translation = length_b - rest_b;
  info.speed = dot(point_velocity(b, on_b), normalized(rope_b));
  info.error = std::abs(length_a + ratio * length_b - (narrow(joint.length_a.value_or(0)) + ratio * rest_b));
}

}  // namespace

void ProgramWorld::add_body(Id id, const Body& body) {
  ensure(bodies_.empty() || bodies_.rbegin()->first < id, "a program's bodies are out of order");
  KnownBody& known = bodies_[id];
  known.motion = body.type;
  known.was_awake = body.awake && body.type != Motion::fixed;
  update_body(id, body);
  teleport(id, body.position, body.angle);
}

bool ProgramWorld::update_body(Id id, const Body& body) {
  KnownBody& known = bodies_.at(id);
  const auto before = std::tuple(known.motion, known.enabled, known.mass);
  // A static body neither sleeps nor wakes.
  if ((known.motion == Motion::fixed) != (body.type == Motion::fixed)) known.was_awake = body.type != Motion::fixed;
  const bool has_mass = body.type == Motion::dynamic && body.mass > 0;
  known.motion = body.type;
  known.enabled = body.enabled;
  known.mass = has_mass ? narrow(body.mass) : 0;
  known.inertia = has_mass && !body.fixed_rotation ? narrow(body.inertia.value_or(0)) : 0;
  known.local_center = has_mass ? narrow(body.center_of_mass.value_or(Vec{})) : Vec{};
  known.gravity_scale = narrow(body.gravity_scale);
  return before != std::tuple(known.motion, known.enabled, known.mass);
}

void ProgramWorld::teleport(Id id, Vec position, double angle) {
  auto& values = bodies_.at(id).state.values;
  values[BodyState::x] = narrow(position.x);
  values[BodyState::y] = narrow(position.y);
  values[BodyState::angle] = narrow(angle);
}

void ProgramWorld::remove_body(Id id) {
  ensure(!has_joints(id), "a program's joint would outlive its body");
  bodies_.erase(id);
}

void ProgramWorld::add_joint(Id id, Id a, Id b, const Joint& joint) {
  const BodyInfo second = body(b);
  joints_[id] = {.spec = joint,
                 .bodies = {a, b},
                 .local_anchor_a = narrow(joint.anchor_a.value_or(Vec{})),
                 .local_anchor_b = joint.anchor ? local_point(second.pose, narrow(*joint.anchor))
                                                : narrow(joint.anchor_b.value_or(Vec{})),
                 .reference_angle = narrow(joint.reference_angle.value_or(second.angle - body(a).angle))};
  for (const Id side : {a, b}) ++bodies_.at(side).joints;
}

void ProgramWorld::update_joint(Id id, const Joint& joint) {
  KnownJoint& known = joints_.at(id);
  known.spec = joint;
  known.local_anchor_a = narrow(joint.anchor_a.value_or(known.local_anchor_a));
  known.local_anchor_b = narrow(joint.anchor_b.value_or(known.local_anchor_b));
}

void ProgramWorld::drop_whole_turns(Id id) {
  joints_.at(id).reference_angle += narrow(2 * pi * std::round(joint(id).angle / (2 * pi)));
}

void ProgramWorld::remove_joint(Id id) {
  const auto [a, b] = bodies_of(id);
  for (const Id side : {a, b}) --bodies_.at(side).joints;
  joints_.erase(id);
}

void ProgramWorld::add_step(float seconds) {
  step_excess = seconds == narrow(dt()) ? 0 : seconds - dt();
  time_shift += step_excess;
}

void ProgramWorld::place_bodies(std::span<const BodyState> states) {
  ensure(states.size() == bodies_.size(), "a program's frame has states for other bodies");
  for (std::size_t i = 0; auto& [id, known] : bodies_) {
    known.state = states[i++];
    known.state.values[BodyState::awake] = known.state.values[BodyState::awake] != 0 ? 1 : 0;
  }
}

void ProgramWorld::read_poses(std::vector<Id>& ids, std::vector<BodyState>& states, std::vector<Event>& changes) {
  ids.clear();
  states.clear();
  for (auto& [id, known] : bodies_) {
    ids.push_back(id);
    states.push_back(known.state);
    const auto& [x, y, angle, vx, vy, omega, awake] = known.state.values;
    const bool is_awake = awake != 0;
    if (!is_awake && !known.was_awake) continue;
    if (is_awake != known.was_awake)
      changes.push_back({.type = is_awake ? EventType::wake : EventType::sleep, .a = id});
    known.was_awake = is_awake;
    const bool is_near = std::abs(x) <= scene.world.extent && std::abs(y) <= scene.world.extent;
    if (!is_near || !std::isfinite(double{angle} + vx + vy + omega)) break_out_of_range(*this, id);
  }
}

BodyInfo ProgramWorld::info_of(const KnownBody& body) {
  const auto& [x, y, angle, vx, vy, omega, awake] = body.state.values;
  const Pose pose = Pose::at({x, y}, angle);
  return {.pose = pose,
          .angle = angle,
          .center = world_point(pose, body.local_center),
          .velocity = {vx, vy},
          .omega = omega,
          .mass = body.mass,
          .inertia = body.inertia,
          .gravity_scale = body.gravity_scale,
          .motion = body.motion,
          .awake = awake != 0,
          .enabled = body.enabled};
}

BodyInfo ProgramWorld::body(Id id) const { return info_of(bodies_.at(id)); }

Vec ProgramWorld::position(Id id) const {
  const auto& values = bodies_.at(id).state.values;
  return {values[BodyState::x], values[BodyState::y]};
}

void ProgramWorld::for_each_body(const std::function<void(const BodyInfo&)>& visit) const {
  for (const auto& [id, known] : bodies_) visit(info_of(known));
}

JointInfo ProgramWorld::joint(Id id) const {
  const KnownJoint& known = joints_.at(id);
  const Joint& spec = known.spec;
  const BodyInfo a = body(known.bodies.first);
  const BodyInfo b = body(known.bodies.second);
  const Vec on_a = spec.target ? narrow(*spec.target) : world_point(a.pose, known.local_anchor_a);
  const Vec on_b = world_point(b.pose, known.local_anchor_b);
  const Vec offset = on_b - on_a;
  const Vec velocity = point_velocity(b, on_b) - point_velocity(a, on_b);
  JointInfo info{.local_anchor_a = local_point(a.pose, on_a),
                 .local_anchor_b = local_point(b.pose, on_b),
                 .angle = narrow(b.angle - a.angle) - known.reference_angle,
                 .translation = length(offset),
                 .speed = length(velocity),
                 .length = length(offset)};
  using enum JointType;
  const auto is = [&](auto... type) { return has(bits(type...), spec.type); };
  if (is(revolute, fixed)) info.error = length(offset);
  if (is(prismatic, wheel)) measure_along_axis(spec, a, offset, velocity, info);
  if (is(pulley)) measure_pulley(spec, on_a, on_b, b, info);
  if (is(distance)) {
    info.speed = dot(velocity, normalized(offset));
    info.error = distance_outside(info.length, narrow({spec.min_length.value_or(0), spec.max_length.value_or(0)}));
  }
  if (is(revolute, wheel, gear)) {
    info.turns = true;
    info.speed = narrow(b.omega - a.omega);
  }
  return info;
}

}  // namespace restep
