#pragma once

#include <vector>

#include "engine/world.hpp"
#include "geometry/polygon.hpp"

namespace restep {

// A body that may be in a fluid. All is in metres, in the world's frame.
struct Immersion {
  BodyInfo body;
  std::vector<Points> outlines;      // The body's convex pieces that the fluid acts on.
  const std::vector<Points>& fluid;  // The area's convex pieces.
  double fluid_density = 0;
  Vec gravity;
  double step_time = 0;

  // The area and centroid of what is in the fluid.
  Moments submerged() const;
  // Whether the body is so light or thin that the lift changes much within one step. Applying the lift of the step's
  // start would then add energy faster than `drag` takes it away.
  bool is_stiff(double drag) const;
};

struct Lift {
  Vec force;
  double torque = 0;  // About the centre of mass.
};

// The lift at the pose that the body will have after the step (backward Euler). That never adds energy, and a body at
// rest still floats where Archimedes says.
Lift implicit_lift(const Immersion& immersion, const Load& load);

}  // namespace restep
