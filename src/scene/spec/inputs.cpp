#include "scene/spec/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace restep {

std::optional<double> Input::allowed(double value) const {
  // A spreadsheet keeps only 15 digits, so 1/3 may come back a little different.
  const auto is_near = [&](double exact) { return std::abs(value - exact) <= 1e-12 * std::abs(exact); };
  if (range) {
    if ((value < range->x && !is_near(range->x)) || (value > range->y && !is_near(range->y))) return std::nullopt;
    return std::clamp(value, range->x, range->y) + 0.0;
  }
  auto found = std::ranges::find(values, value);
  if (found == values.end()) found = std::ranges::find_if(values, is_near);
  return found != values.end() ? std::optional(*found) : std::nullopt;
}

std::string Input::why_not(double value) const {
  if (range)
    return fmt::format("`{}` must be from {} to {}, not {}", name, shortest(range->x), shortest(range->y),
                       shortest(value));
  Strings list;
  for (const double each : values) list.push_back(shortest(each));
  return fmt::format("`{}` must be one of {}, not {}", name, first_few(list, 10, ", "), shortest(value));
}

}  // namespace restep
