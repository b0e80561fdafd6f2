#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "geometry/vec.hpp"
#include "model/entities.hpp"
#include "scene/spec/rule_flags.hpp"

namespace restep {

// What a scene says of each entity. Lengths are metres here, whatever the scene's units.

enum class ShapeType : std::uint8_t {
  box,
  circle,
  capsule,
  polygon,
  mesh,
  segment,
  polyline,
  heightfield,
  plane,
  chain
};
constexpr std::string_view spelling(ShapeType /*tag*/) {
  return "box circle capsule polygon mesh segment polyline heightfield plane chain";
}
// These enclose nothing, so they have no mass.
inline bool is_terrain(ShapeType type) {
  switch (type) {
    case ShapeType::box:
    case ShapeType::circle:
    case ShapeType::capsule:
    case ShapeType::polygon:
    case ShapeType::mesh: return false;
    case ShapeType::segment:
    case ShapeType::polyline:
    case ShapeType::heightfield:
    case ShapeType::plane:
    case ShapeType::chain: return true;
  }
  unreachable();
}

using Triangle = std::array<std::int64_t, 3>;

struct Shape {
  ShapeType type = ShapeType::box;
  Vec size;
  double radius = 0;
  double length = 0;
  Points points;
  bool hull = false;
  bool loop = false;
  std::vector<Triangle> triangles;
  std::vector<double> heights;
  double width = 0;
  std::vector<std::int64_t> holes;
  std::optional<Vec> before;  // A chain's ghost vertices.
  std::optional<Vec> after;
  Points normals;
  bool solid_inside = false;
};

// What is left out comes from the named material, or else from Surface.
struct Material {
  std::optional<double> density;
  std::optional<double> friction;
  std::optional<double> restitution;
  std::optional<double> restitution_threshold;
};

struct Collider {
  std::string name;
  Strings tags;
  bool enabled = true;
  Shape shape;
  Vec offset;
  double offset_angle = 0;
  std::string material;
  Material own;
  std::string layer;
  std::optional<std::int64_t> category;
  std::optional<std::int64_t> mask;
  std::int64_t group = 0;
  bool sensor = false;
  bool one_way = false;
  double surface_speed = 0;
  std::optional<double> force_threshold;
};

// A collider's material and filter, with names and defaults resolved.
struct Surface {
  double density = 1;
  double friction = 0.6;
  double restitution = 0;
  double restitution_threshold = 1;
  std::uint32_t material = 0;  // As in Event.
  std::uint32_t category = 1;
  std::uint32_t mask = 0xffffffff;
};

struct Body {
  std::string name;
  Strings tags;
  Motion type = Motion::dynamic;
  Vec position;
  double angle = 0;
  Vec velocity;
  double angular_velocity = 0;
  double mass = 0;
  std::optional<Vec> center_of_mass;
  std::optional<double> inertia;
  double linear_damping = 0;
  double angular_damping = 0;
  double gravity_scale = 1;
  bool fixed_rotation = false;
  bool bullet = false;
  bool can_sleep = true;
  bool awake = true;
  bool enabled = true;
  Vec force;
  double torque = 0;
  std::optional<double> break_speed;
  std::int64_t pieces = 4;
};

enum class JointType : std::uint8_t {
  revolute,
  prismatic,
  wheel,
  fixed,
  distance,
  rope,
  spring,
  motor,
  friction,
  pulley,
  gear,
  mouse
};
constexpr std::string_view spelling(JointType /*tag*/) {
  return "revolute prismatic wheel fixed distance rope spring motor friction pulley gear mouse";
}

struct Joint {
  JointType type = JointType::revolute;
  std::string name;
  Strings tags;
  std::string a;
  std::string b;
  bool collide_connected = false;
  bool enabled = true;
  std::optional<double> break_force;
  std::optional<double> break_torque;
  std::optional<Vec> anchor;
  std::optional<Vec> anchor_a;
  std::optional<Vec> anchor_b;
  std::optional<double> reference_angle;
  std::optional<Vec> axis;
  std::optional<Vec> limits;  // Low and high.
  double motor_speed = 0;
  std::optional<double> max_motor;  // A torque or a force, by type.
  std::optional<double> hertz;
  std::optional<double> damping_ratio;
  std::optional<double> stiffness;
  std::optional<double> damping;
  std::optional<double> length;
  std::optional<double> min_length;
  std::optional<double> max_length;
  std::optional<Vec> linear_offset;
  std::optional<double> angular_offset;
  double max_force = 0;
  double max_torque = 0;
  double correction = 0.3;
  Vec ground_a;
  Vec ground_b;
  std::optional<double> length_a;
  std::optional<double> length_b;
  double ratio = 1;
  std::string joint_a;
  std::string joint_b;
  std::optional<Vec> target;
  bool motor_enabled = true;
  bool limits_enabled = true;
};

struct Area {
  std::string name;
  Strings tags;
  bool enabled = true;
  Vec position;
  double angle = 0;
  Shape shape;
  Strings layers;
  Vec force;
  double attract = 0;
  double drag = 0;
  double angular_drag = 0;
  double fluid_density = 0;
};

struct Character {
  std::string name;
  Strings tags;
  std::string layer;
  Vec position;
  double radius = 0.35;
  double length = 1.1;
  double max_slope = 50 * pi / 180;
  double step_up = 0.4;
  double step_down = 0.5;
  double mass = 70;
  double max_strength = 500;
  double gravity_scale = 1;
};

enum class YAxis : std::uint8_t { up, down };
constexpr std::string_view spelling(YAxis /*tag*/) { return "up down"; }

enum class Rules : std::uint8_t { restep, box2d };
constexpr std::string_view spelling(Rules /*tag*/) { return "restep box2d"; }

struct WorldSettings {
  double units_per_meter = 1;
  YAxis y_axis = YAxis::up;
  std::optional<Vec> gravity;
  double extent = limit::coordinate;
  Rules rules = Rules::restep;

  const RuleFlags& flags() const { return rules == Rules::box2d ? box2d_rule_flags : restep_rule_flags; }

  // +1 or -1: the y of a step upward.
  double up() const { return y_axis == YAxis::up ? 1 : -1; }
  Vec gravity_or_default() const { return gravity.value_or(Vec{0, -9.81 * up()}); }
};

struct Solver {
  double rate = 60;
  std::int64_t substeps = 1;
  std::int64_t velocity_iterations = 8;
  std::int64_t position_iterations = 3;
  bool warm_starting = true;
  bool continuous = true;
  bool sleep = true;
};

}  // namespace restep
