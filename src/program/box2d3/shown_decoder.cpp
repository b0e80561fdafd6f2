#include "program/box2d3/shown_decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "program/tap_reading.hpp"

namespace restep {

namespace {

using restep_tap::Message;

Vec finite_vec(const float* pair) {
  require_finite(pair[0], pair[1]);
  return {pair[0], pair[1]};
}

// A scene has no rounded polygon, so its corners become short arcs.
Points rounded(const Points& corners, double radius) {
  constexpr double longest_arc = pi / 16;
  Points points;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec before = -perpendicular(corners[i] - corners[(i + corners.size() - 1) % corners.size()]);
    const Vec after = -perpendicular(corners[(i + 1) % corners.size()] - corners[i]);
    const double turn = std::atan2(cross(before, after), dot(before, after));
    const int arcs = std::max(static_cast<int>(std::lround(turn / longest_arc)), 1);
    for (int arc = 0; arc <= arcs; ++arc)
      points.push_back(Pose::at(corners[i], turn * arc / arcs).to_world(normalized(before) * radius));
  }
  return points;
}

Collider collider_of_outline(const Points& points, double radius) {
  if (points.size() == 1) return {.shape = {.type = ShapeType::circle, .radius = radius}, .offset = points[0]};
  if (points.size() > 2)
    return {.shape = {.type = ShapeType::polygon, .points = radius > 0 ? rounded(points, radius) : points}};
  if (radius == 0) return {.shape = {.type = ShapeType::segment, .points = points}};
  const Vec along = points[1] - points[0];
  return {.shape = {.type = ShapeType::capsule, .radius = radius, .length = length(along)},
          .offset = (points[0] + points[1]) / 2,
          .offset_angle = std::atan2(-along.x, along.y)};
}

JointType type_of_shown_joint(std::uint32_t type) {
  switch (type) {
    case restep_distance: return JointType::distance;
    case restep_prismatic: return JointType::prismatic;
    case restep_revolute: return JointType::revolute;
    case restep_weld: return JointType::fixed;
    case restep_wheel: return JointType::wheel;
    case restep_mouse: return JointType::mouse;
    default: return JointType::motor;
  }
}

}  // namespace

bool ShownDecoder::read(Message type, std::string_view payload) {
  Reader reader(payload, "the tap's stream");
  switch (type) {
    case Message::shown_body: read_body(take_struct<restep_tap::ShownBody>(reader)); break;
    case Message::shown_shape: read_shape(take_struct<restep_tap::ShownShape>(reader)); break;
    case Message::shown_joint: read_joint(take_struct<restep_tap::ShownJoint>(reader)); break;
    case Message::shown_call: read_call(reader, payload.size()); break;
    case Message::summary: read_summary(take_struct<restep_tap::FrameSummary>(reader)); break;
    case Message::gone:
      frame_.changes.push_back({.type = EntityChange::Type::destroyed, .key = take_struct<ProgramKey>(reader)});
      keys_.erase(frame_.changes.back().key);
      break;
    default: return false;
  }
  require_sound(reader.at_end());
  return true;
}

EntityChange& ShownDecoder::add_change(ProgramKey key) {
  require_sound(key != 0);
  const bool is_new = keys_.insert(key).second;
  return frame_.changes.emplace_back(
      EntityChange{.type = is_new ? EntityChange::Type::created : EntityChange::Type::changed, .key = key});
}

void ShownDecoder::read_body(const restep_tap::ShownBody& shown) {
  const RestepBody& now = shown.body;
  constexpr std::array types{Motion::fixed, Motion::kinematic, Motion::dynamic};
  require_sound(now.type < types.size());
  require_finite(now.angle, now.gravity_scale, now.mass, now.inertia);
  EntityChange& change = add_change(shown.key);
  change.spec = Body{.name = change.type == EntityChange::Type::created ? fmt::format("body_{}", bodies_++) : "",
                     .type = types[now.type],
                     .position = finite_vec(now.position),
                     .angle = now.angle,
                     .mass = now.mass,
                     .center_of_mass = finite_vec(now.local_center),
                     .inertia = now.inertia,
                     .gravity_scale = now.gravity_scale,
                     .fixed_rotation = now.fixed_rotation != 0,
                     .bullet = now.bullet != 0,
                     .awake = now.awake != 0,
                     .enabled = now.enabled != 0};
}

void ShownDecoder::read_shape(const restep_tap::ShownShape& shown) {
  const RestepShape& shape = shown.shape;
  require_sound(shape.count >= 1 && shape.count <= restep_most_points);
  require_finite(shape.radius);
  Points points;
  for (std::uint32_t i = 0; i < shape.count; ++i) points.push_back(finite_vec(shape.points[i]));
  Collider collider = collider_of_outline(points, shape.radius);
  collider.sensor = shape.is_sensor != 0;
  EntityChange& change = add_change(shown.key);
  if (change.type == EntityChange::Type::changed) change.type = EntityChange::Type::reshaped;
  change.others = {shown.body};
  change.spec = std::move(collider);
  change.hides_sensor_events = shape.hides_sensor_events != 0;
}

void ShownDecoder::read_joint(const restep_tap::ShownJoint& shown) {
  const RestepJoint& now = shown.joint;
  require_finite(now.reference_angle);
  EntityChange& change = add_change(shown.key);
  Joint joint{.type = type_of_shown_joint(now.type),
              .name = change.type == EntityChange::Type::created ? fmt::format("joint_{}", joints_++) : "",
              .anchor_a = finite_vec(now.anchor_a),
              .anchor_b = finite_vec(now.anchor_b),
              .axis = finite_vec(now.axis),
              .limits = finite_vec(now.limits)};
  joint.limits_enabled = now.has_limits != 0;
  if (has(bits(JointType::revolute, JointType::prismatic, JointType::fixed), joint.type))
    joint.reference_angle = now.reference_angle;
  if (joint.type == JointType::mouse) joint.target = finite_vec(now.target);
  joint.min_length = joint.limits_enabled ? now.limits[0] : 0;
  joint.max_length = joint.limits_enabled ? now.limits[1] : limit::most_extent;
  change.others = {shown.bodies[0], shown.bodies[1]};
  change.spec = std::move(joint);
}

void ShownDecoder::read_call(Reader& reader, std::size_t size) {
  const auto call = take_struct<restep_tap::ShownCall>(reader);
  std::vector<restep_tap::ShownArgument> arguments;
  for (std::uint32_t i = 0; i < call.count; ++i) arguments.push_back(take_struct<restep_tap::ShownArgument>(reader));
  const std::string text(reader.take(size - sizeof call - arguments.size() * sizeof(restep_tap::ShownArgument)));
  require_sound(std::ranges::all_of(text, [](char c) { return c == '\0' || (c >= ' ' && c <= '~'); }));
  const Strings names = split(text, '\0');
  require_sound(names.size() > arguments.size());
  Note note{.digest = call.digest, .text = names[0]};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto& [count, hash, numbers] = arguments[i];
    std::string value = fmt::format("(hash {:08x})", hash);
    if (count == 1) value = shortest(numbers[0]);
    if (count == 2) value = fmt::format("[{}, {}]", shortest(numbers[0]), shortest(numbers[1]));
    note.arguments.emplace_back(names[i + 1], std::move(value));
  }
  frame_.call_notes.emplace_back(call.subject, std::move(note));
}

void ShownDecoder::read_summary(const restep_tap::FrameSummary& summary) {
  require_finite(summary.time);
  frame_.box2d3_version = summary.version;
  frame_.gravity = finite_vec(summary.gravity.data());
  if (summary.has_stepped != 0) frame_.time_step = summary.time;
  frame_.calls_digest = summary.calls_digest;
}

}  // namespace restep
