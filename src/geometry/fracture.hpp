#pragma once

#include <vector>

#include "geometry/vec.hpp"

namespace restep {

// A convex polygon, and the index of whatever it came from.
struct FragmentPolygon {
  Points points;
  std::size_t source = 0;
};

using Fragment = std::vector<FragmentPolygon>;

// Cuts `whole` with straight lines into `count` fragments of equal area.
std::vector<Fragment> fracture(const Fragment& whole, int count);

}  // namespace restep
