#include "scene/tables.hpp"

namespace restep {

Part part_of(Header& header) {
  static const Fields rows{
      {.key = "format",
       .slot = member<&Header::format>,
       .doc = "The version of the scene format. A newer one is refused.",
       .range = {1, 1}},
      {.key = "description",
       .slot = member<&Header::description>,
       .doc = "What the scene shows, for people.",
       .plain = true},
      {.key = "tags", .slot = member<&Header::tags>, .doc = "For `test --tag`.", .plain = true},
      {.key = "frames", .slot = member<&Header::frames>, .doc = "Steps to run.", .fallback = "`\"5s\"`"},
      {.key = "seed", .slot = member<&Header::seed>, .doc = "For `random()`.", .range = {-9e15, 9e15}},
  };
  return {&rows, &header};
}

Part part_of(WorldSettings& world) {
  using W = WorldSettings;
  static const Fields rows{
      {.key = "units_per_meter",
       .slot = member<&W::units_per_meter>,
       .doc = "How many scene units make a metre.",
       .range = {1e-6, 1e6},
       .frozen = true},
      {.key = "y_axis",
       .slot = member<&W::y_axis>,
       .doc = "Which way +y points. It changes no coordinate, only what counts as up.",
       .frozen = true},
      {.key = "gravity",
       .slot = member<&W::gravity>,
       .doc = "The acceleration of free fall.",
       .unit = Unit::acceleration,
       .fallback = "9.81 m/s² downward"},
  };
  return {&rows, &world};
}

Part part_of(Solver& solver) {
  static const Fields rows{
      {.key = "rate", .slot = member<&Solver::rate>, .doc = "Frames a second.", .range = {10, 1000}},
      {.key = "substeps",
       .slot = member<&Solver::substeps>,
       .doc = "Equal engine steps in each frame.",
       .range = {1, limit::substeps}},
      {.key = "velocity_iterations",
       .slot = member<&Solver::velocity_iterations>,
       .doc = "Passes of the velocity solver in each engine step.",
       .range = {1, limit::iterations}},
      {.key = "position_iterations",
       .slot = member<&Solver::position_iterations>,
       .doc = "Most passes of the position solver.",
       .range = {0, limit::iterations}},
      {.key = "warm_starting",
       .slot = member<&Solver::warm_starting>,
       .doc = "Start each solve from the last one's impulses."},
      {.key = "continuous",
       .slot = member<&Solver::continuous>,
       .doc = "Sweep fast bodies, so that they don't pass through walls."},
      {.key = "sleep", .slot = member<&Solver::sleep>, .doc = "Let bodies sleep after half a second of rest."},
  };
  return {&rows, &solver};
}

Part part_of(GoldenSettings& golden) {
  using G = GoldenSettings;
  static const Fields rows{
      {.key = "every",
       .slot = member<&G::every>,
       .doc = "Frames between kept poses.",
       .range = {.low = 1},
       .fallback = "the least that fits 128 KiB"},
      {.key = "bodies",
       .slot = member<&G::bodies>,
       .doc = "A selector of the bodies whose poses are kept.",
       .fallback = "all"},
      {.key = "tolerance",
       .slot = member<&G::tolerance_table>,
       .doc = "How far a run may be from its golden.",
       .fallback = "bit-exact"},
  };
  return {&rows, &golden};
}

Part part_of(Tolerance& tolerance) {
  using T = Tolerance;
  static const Fields rows{
      {.key = "position",
       .slot = member<&T::position>,
       .doc = "For `x` and `y`, in scene units.",
       .range = not_negative,
       .fallback = "not compared"},
      {.key = "angle",
       .slot = member<&T::angle>,
       .doc = "For `angle`.",
       .range = not_negative,
       .fallback = "not compared"},
      {.key = "velocity",
       .slot = member<&T::velocity>,
       .doc = "For `vx` and `vy`, in scene units.",
       .range = not_negative,
       .fallback = "not compared"},
      {.key = "angular_velocity",
       .slot = member<&T::angular_velocity>,
       .doc = "For `omega`.",
       .range = not_negative,
       .fallback = "not compared"},
      {.key = "probe",
       .slot = member<&T::probe>,
       .doc = "For every probe.",
       .range = not_negative,
       .fallback = "not compared"},
      {.key = "relative",
       .slot = member<&T::relative>,
       .doc = "A share of the expected value, added to each of the above.",
       .range = not_negative},
      {.key = "event_frames",
       .slot = member<&T::event_frames>,
       .doc = "How many frames early or late an event may be.",
       .range = {0, limit::frames}},
  };
  return {&rows, &tolerance};
}

Part part_of(Layers& layers) {
  static const Fields rows{
      {.key = "names",
       .slot = member<&Layers::names>,
       .doc = "Up to 32. The first is the default layer.",
       .required = always_required,
       .plain = true},
      {.key = "ignore", .slot = member<&Layers::ignore>, .doc = "Pairs of layers that pass through each other."},
      {.key = "collide", .slot = member<&Layers::collide>, .doc = "Instead of `ignore`: the only pairs that meet."},
  };
  return {&rows, &layers};
}

Part part_of(Material& material) {
  using M = Material;
  static const Fields rows{
      {.key = "density",
       .slot = member<&M::density>,
       .doc = "In kg/m², whatever the scene's units.",
       .range = not_negative,
       .fallback = "1"},
      {.key = "friction",
       .slot = member<&M::friction>,
       .doc = "A contact takes the geometric mean of its two.",
       .range = {0, 1e18},
       .fallback = "0.6"},
      {.key = "restitution",
       .slot = member<&M::restitution>,
       .doc = "Bounciness. A contact takes the larger of its two.",
       .range = not_negative,
       .fallback = "0"},
      {.key = "restitution_threshold",
       .slot = member<&M::restitution_threshold>,
       .doc = "Slower impacts don't bounce. A contact takes the lower of its two.",
       .unit = Unit::speed,
       .range = not_negative,
       .fallback = "1 m/s"},
  };
  return {&rows, &material};
}

}  // namespace restep
