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
  double drag = 0;

  // The area and centroid of what is in the fluid.
  Moments submerged() const;
  // Whether the body is so light or thin that the lift changes much within one step. Applying the lift of the step's
  // start would then add energy faster than drag takes it away.
  bool is_stiff() const;
};

struct Lift {
  Vec force;
  double torque = 0;  // About the centre of mass.
};

// For a stiff body. With no drag, it is the mean lift along the body's path from the last step's start to this step's
// end. Its work is then exactly the change in the fluid's potential energy, so it neither adds energy nor removes any.
// As drag rises to 1/s, that gives way to the lift at the step's end (backward Euler), which calms the body at once.
// So does a load, which is known only from the last step and would otherwise feed the bobbing.
// Either way, a body at rest floats where Archimedes says.
Lift implicit_lift(const Immersion& immersion, const Load& load);

}  // namespace restep
