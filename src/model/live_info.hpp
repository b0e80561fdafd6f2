#pragma once

#include "geometry/vec.hpp"
#include "model/entities.hpp"

namespace restep {

// A body as it is now.
struct BodyInfo {
  Pose pose;         // Of its origin.
  double angle = 0;  // Not wrapped: it counts whole turns.
  Vec center;        // Of mass.
  Vec velocity;      // Of the centre of mass.
  double omega = 0;
  double mass = 0;     // 0 unless it is dynamic.
  double inertia = 0;  // About the centre of mass. 0 if it can't turn.
  double gravity_scale = 1;
  Motion motion = Motion::fixed;
  bool awake = false;
  bool enabled = false;

  Vec force;  // Applied so far for the next step.
  double torque = 0;

  Vec velocity_at(Vec point) const { return velocity + perpendicular(point - center) * omega; }
};

// A joint as it is now. Each value is of body b relative to body a.
struct JointInfo {
  Vec local_anchor_a;  // In a's frame.
  Vec local_anchor_b;
  double angle = 0;        // From the reference angle.
  double translation = 0;  // Along its axis if it has one, and otherwise `length`.
  double speed = 0;
  double length = 0;  // Between the anchors.
  double force = 0;   // The size of the reaction in the last step.
  double torque = 0;
  double error = 0;    // How far the anchors are from where the joint allows them.
  bool turns = false;  // Its speed is angular.
};

}  // namespace restep
