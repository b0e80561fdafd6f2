#pragma once

#include <span>

#include "scene/spec/specs.hpp"
#include "tap/box2d2/calls.hpp"

namespace restep {

// Box2D's objects as a scene would describe them. Each number is the shortest that gives the program's float again.

Vec vec_from(const restep_tap::Pair& pair);
// With its mass keys.
Body body_from(const restep_tap::BodyValues& values);
Joint joint_from(const restep_tap::JointValues& values);
// With no shape.
Collider collider_from(const restep_tap::SurfaceValues& values);
// `points` are those that follow the message.
Collider collider_from(const restep_tap::NewFixture& fixture, std::span<const restep_tap::Pair> points);

// The float nearest to `value` when it is written with so many significant digits.
float with_digits(double value, int digits);

}  // namespace restep
