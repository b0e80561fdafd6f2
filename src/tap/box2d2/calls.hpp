// The stream's second layer for Box2D 2.4: a program's calls, in enough detail for a scene to repeat them.
#pragma once

#include <array>
#include <cstdint>

#include "../stream.hpp"

namespace restep_tap {

struct BodyValues {
  std::uint32_t type, enabled, fixed_rotation, bullet, can_sleep, awake;
  Pair position;
  float angle;
  Pair velocity;
  float omega;
  float linear_damping, angular_damping, gravity_scale;
  float mass, inertia;
  Pair local_center, world_center;
};

struct BodyChange {
  enum Cause : std::uint32_t {  // NOLINT(performance-enum-size)
    created,
    edited,  // By inline setters, which the tap sees only by comparing.
    teleported,
    set_type,
    set_enabled,
    set_fixed_rotation,
    mass_updated,       // By a change to its fixtures.
    edited_in_callback  // Before Box2D solved the step, so a replay can make the change before the step.
  };
  Key key;
  Cause cause;
  std::uint32_t was_woken;  // Its sleep timer started again.
  // Box2D or a callback changed the velocity, so a replay must set all of it.
  std::uint32_t sets_whole_velocity;
  BodyValues before, after;
};

struct SurfaceValues {
  float density, friction, restitution, restitution_threshold;
  std::uint32_t sensor, category, mask;
  std::int32_t group;
};

struct NewFixture {
  enum Form : std::uint32_t { circle, edge, polygon, chain };  // NOLINT(performance-enum-size)
  Key key, body;
  Form form;  // A one-sided edge is a chain. A chain's points include its two ghosts.
  std::uint32_t count;
  float radius;
  Pair center;
  SurfaceValues surface;
};

struct SurfaceChange {
  Key key;
  std::uint32_t refilters;
  SurfaceValues before, after;
};

struct JointValues {
  // NOLINTNEXTLINE(performance-enum-size)
  enum Class : std::uint32_t { revolute, prismatic, wheel, weld, distance, motor, friction, pulley, gear, mouse };
  Class type;
  std::uint32_t collide_connected, limits_enabled, motor_enabled;
  Pair anchor_a, anchor_b, axis, limits, linear_offset, ground_a, ground_b, target;
  float reference_angle, motor_speed, max_motor, stiffness, damping, length, min_length, max_length;
  float angular_offset, max_force, max_torque, correction, length_a, length_b, ratio;
};

struct JointChange {
  Key key;
  std::uint32_t is_new;
  std::array<Key, 4> joined;  // Its two bodies, and a gear's two joints.
  JointValues before, after;
};

// A distance joint's setters clear an impulse, even if the value stays the same. Each flag says that one did.
struct JointReset {
  Key key;
  std::uint32_t length, min_length, max_length;
};

struct SteadyForce {
  Key key;
  Pair force;
  float torque;
};

struct StepSettings {
  float time;
  std::int32_t velocity_iterations, position_iterations;
  std::uint32_t warm_starting, continuous, sleep, block_solver;
};

// What the program's callbacks made of one update of a contact. Only the values that `changes` names count.
struct ContactAnswer {
  enum Change : std::uint32_t {  // NOLINT(performance-enum-size)
    disabled = 1,
    other_friction = 2,
    other_restitution = 4,
    other_threshold = 8,
    other_speed = 16,
    never_collides = 32,
    always_collides = 64,
  };
  struct BodyPush {
    std::uint32_t sets_velocity, sets_force;
    Pair velocity, force;
    float omega, torque;
  };
  std::uint32_t changes;
  float friction, restitution, restitution_threshold, tangent_speed;
  std::array<BodyPush, 2> pushes;  // On the bodies of the older fixture, and of the newer.
};

// The answers hold for this pair of fixtures from this step until the next RuleChange. None means the usual ones.
struct RuleChange {
  Key a, b;
  std::uint32_t is_filter;
};

}  // namespace restep_tap
