#include "program/box2d2/specs_from_tap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>

#include "base/diagnostic.hpp"
#include "base/words.hpp"
#include "program/tap_reading.hpp"

namespace restep {

namespace {

using restep_tap::JointValues;
using restep_tap::NewFixture;
using restep_tap::Pair;

constexpr int float_digits = 9;

bool is_same_pair(const Pair& a, const Pair& b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

// The first rounding of `estimate`, from one digit up, that fits; or else one of its nearest floats.
template <class Fits>
std::optional<float> find_float(double estimate, const Fits& fits) {
  for (int digits = 1; digits <= float_digits; ++digits) {
    if (const float value = with_digits(estimate, digits); fits(value)) return value;
  }
  auto above = static_cast<float>(estimate);
  float below = above;
  for (int step = 0; step < 3; ++step) {
    if (fits(above = std::nextafter(above, INFINITY))) return above;
    if (fits(below = std::nextafter(below, -INFINITY))) return below;
  }
  return std::nullopt;
}

// Finds the arguments of the b2PolygonShape::SetAsBox that made these very bits, if one did.
bool read_box(const Pair& center, std::span<const Pair> points, std::span<const Pair> normals, Collider& collider) {
  if (points.size() != 4) return false;
  const float cosine = normals[1][0];
  const float sine = normals[1][1];
  const std::optional<float> angle =
      find_float(std::atan2(static_cast<double>(sine), static_cast<double>(cosine)),
                 [&](float tried) { return std::sin(tried) == sine && std::cos(tried) == cosine; });
  if (!angle) return false;
  constexpr std::array<Pair, 4> corners{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
  constexpr std::array<Pair, 4> sides{{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};
  const auto turned = [&](float x, float y) { return Pair{cosine * x - sine * y, sine * x + cosine * y}; };
  const auto is_box = [&](float half_x, float half_y) {
    for (std::size_t i = 0; i < 4; ++i) {
      const Pair arm = turned(corners[i][0] * half_x, corners[i][1] * half_y);
      if (!is_same_pair({arm[0] + center[0], arm[1] + center[1]}, points[i]) ||
          !is_same_pair(turned(sides[i][0], sides[i][1]), normals[i]))
        return false;
    }
    return true;
  };
  const auto half_of = [&](std::size_t i) {
    return length(Vec{points[i + 1][0], points[i + 1][1]} - Vec{points[i][0], points[i][1]}) / 2;
  };
  std::optional<float> half_y;
  const std::optional<float> half_x = find_float(half_of(0), [&](float x) {
    return (half_y = find_float(half_of(1), [&](float y) { return is_box(x, y); })).has_value();
  });
  if (!half_x || !half_y) return false;
  collider.shape = {.type = ShapeType::box, .size = vec_from({2 * *half_x, 2 * *half_y})};
  collider.offset = vec_from(center);
  collider.offset_angle = widen(*angle);
  return true;
}

// As b2PolygonShape::Set computes them.
bool has_usual_normals(std::span<const Pair> points, std::span<const Pair> normals) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Pair& next = points[(i + 1) % points.size()];
    const float x = next[1] - points[i][1];
    const float y = -(next[0] - points[i][0]);
    const float inverse = 1 / std::sqrt(x * x + y * y);
    if (!is_same_pair({x * inverse, y * inverse}, normals[i])) return false;
  }
  return true;
}

Points points_from(std::span<const Pair> pairs) {
  Points points;
  for (const Pair& pair : pairs) points.push_back(vec_from(pair));
  return points;
}

Shape chain_from(std::span<const Pair> all) {
  Shape shape{.type = ShapeType::chain, .points = points_from(all.subspan(1, all.size() - 2))};
  const std::size_t count = all.size();
  shape.loop = count >= 6 && all[1] == all[count - 2] && all[0] == all[count - 3] && all[2] == all[count - 1];
  if (shape.loop) {
    shape.points.pop_back();
  } else {
    shape.before = vec_from(all.front());
    shape.after = vec_from(all.back());
  }
  return shape;
}

JointType joint_type_from(JointValues::Class type) {
  switch (type) {
    case JointValues::revolute: return JointType::revolute;
    case JointValues::prismatic: return JointType::prismatic;
    case JointValues::wheel: return JointType::wheel;
    case JointValues::weld: return JointType::fixed;
    case JointValues::distance: return JointType::distance;
    case JointValues::motor: return JointType::motor;
    case JointValues::friction: return JointType::friction;
    case JointValues::pulley: return JointType::pulley;
    case JointValues::gear: return JointType::gear;
    case JointValues::mouse: return JointType::mouse;
  }
  require_sound(false);
  unreachable();
}

void read_motor(const JointValues& values, Joint& joint) {
  joint.motor_enabled = values.motor_enabled != 0;
  joint.motor_speed = widen(values.motor_speed);
  joint.max_motor = widen(values.max_motor);
  joint.limits_enabled = values.limits_enabled != 0;
  joint.limits = vec_from(values.limits);
  // Limits that are off may be anything.
  if (joint.limits->x > joint.limits->y) joint.limits = Vec{};
}

}  // namespace

float with_digits(double value, int digits) {
  return static_cast<float>(parse_number(fmt::format("{:.{}g}", value, digits)).value_or(value));
}

Vec vec_from(const Pair& pair) { return {widen(pair[0]), widen(pair[1])}; }

Body body_from(const restep_tap::BodyValues& values) {
  constexpr std::array body_types{Motion::fixed, Motion::kinematic, Motion::dynamic};  // As b2BodyType numbers them.
  const Motion type = body_types.at(values.type);
  return {.type = type,
          .position = vec_from(values.position),
          .angle = widen(values.angle),
          .velocity = vec_from(values.velocity),
          .angular_velocity = widen(values.omega),
          .mass = widen(values.mass),
          .center_of_mass = vec_from(values.local_center),
          .inertia = widen(values.inertia),
          .linear_damping = widen(values.linear_damping),
          .angular_damping = widen(values.angular_damping),
          .gravity_scale = widen(values.gravity_scale),
          .fixed_rotation = values.fixed_rotation != 0,
          .bullet = values.bullet != 0,
          .can_sleep = values.can_sleep != 0,
          .awake = values.awake != 0 || type == Motion::fixed,
          .enabled = values.enabled != 0};
}

Collider collider_from(const restep_tap::SurfaceValues& values) {
  return {.own = {.density = widen(values.density),
                  .friction = widen(values.friction),
                  .restitution = widen(values.restitution),
                  .restitution_threshold = widen(values.restitution_threshold)},
          .category = values.category,
          .mask = values.mask,
          .group = values.group,
          .sensor = values.sensor != 0};
}

Collider collider_from(const NewFixture& fixture, std::span<const Pair> points) {
  Collider collider = collider_from(fixture.surface);
  const std::span<const Pair> normals = points.subspan(fixture.count);
  points = points.first(fixture.count);
  switch (fixture.form) {
    case NewFixture::circle:
      collider.shape = {.type = ShapeType::circle, .radius = widen(fixture.radius)};
      collider.offset = vec_from(fixture.center);
      break;
    case NewFixture::edge: collider.shape = {.type = ShapeType::segment, .points = points_from(points)}; break;
    case NewFixture::chain: collider.shape = chain_from(points); break;
    case NewFixture::polygon:
      if (read_box(fixture.center, points, normals, collider)) break;
      collider.shape = {.type = ShapeType::polygon, .points = points_from(points)};
      if (!has_usual_normals(points, normals)) collider.shape.normals = points_from(normals);
  }
  return collider;
}

Joint joint_from(const JointValues& values) {
  using enum JointType;
  Joint joint{.type = joint_type_from(values.type), .collide_connected = values.collide_connected != 0};
  const auto is = [&](auto... type) { return has(bits(type...), joint.type); };
  if (is(mouse)) {
    joint.anchor = vec_from(values.anchor_b);
    joint.target = vec_from(values.target);
  } else if (!is(motor, gear)) {
    joint.anchor_a = vec_from(values.anchor_a);
    joint.anchor_b = vec_from(values.anchor_b);
  }
  if (is(revolute, prismatic, fixed)) joint.reference_angle = widen(values.reference_angle);
  if (is(prismatic, wheel)) joint.axis = vec_from(values.axis);
  if (is(revolute, prismatic, wheel)) read_motor(values, joint);
  if (is(wheel, fixed, distance, mouse)) {
    joint.stiffness = widen(values.stiffness);
    joint.damping = widen(values.damping);
  }
  if (is(distance)) {
    joint.length = widen(values.length);
    joint.min_length = widen(values.min_length);
    joint.max_length = std::min(widen(values.max_length), 2 * limit::coordinate);  // Box2D's default is FLT_MAX.
  }
  if (is(motor)) {
    joint.linear_offset = vec_from(values.linear_offset);
    joint.angular_offset = widen(values.angular_offset);
    joint.correction = widen(values.correction);
  }
  if (is(pulley)) {
    joint.ground_a = vec_from(values.ground_a);
    joint.ground_b = vec_from(values.ground_b);
    joint.length_a = widen(values.length_a);
    joint.length_b = widen(values.length_b);
  }
  if (is(pulley, gear)) joint.ratio = widen(values.ratio);
  // Games write FLT_MAX for "no limit", which is just above what a scene takes.
  constexpr double largest = 3e38;
  if (joint.max_motor) joint.max_motor = std::min(*joint.max_motor, largest);
  joint.max_force = std::min(widen(values.max_force), largest);
  joint.max_torque = std::min(widen(values.max_torque), largest);
  return joint;
}

}  // namespace restep
