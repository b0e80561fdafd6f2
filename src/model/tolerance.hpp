#pragma once

#include <optional>

namespace restep {

// How far two runs may differ, in scene units. What is left out isn't compared.
struct Tolerance {
  std::optional<double> position;
  std::optional<double> angle;
  std::optional<double> velocity;
  std::optional<double> angular_velocity;
  std::optional<double> probe;
  double relative = 0;  // A share of the expected value, added to each of the above.
  double event_frames = 0;
};

}  // namespace restep
