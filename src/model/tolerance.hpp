#pragma once

#include <array>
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

struct ToleranceField {
  const char* key;
  std::optional<double> Tolerance::* limit;
};
inline constexpr std::array<ToleranceField, 5> tolerance_fields{{{"position", &Tolerance::position},
                                                                 {"angle", &Tolerance::angle},
                                                                 {"velocity", &Tolerance::velocity},
                                                                 {"angular_velocity", &Tolerance::angular_velocity},
                                                                 {"probe", &Tolerance::probe}}};

}  // namespace restep
