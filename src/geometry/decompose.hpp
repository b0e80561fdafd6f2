#pragma once

#include <vector>

#include "geometry/vec.hpp"

namespace restep {

constexpr std::size_t most_piece_points = 8;  // Box2D's limit.

struct Decomposition {
  std::vector<Points> pieces;     // Convex, of positive winding, with 3 to 8 points each.
  const char* problem = nullptr;  // Why there are none: "cross each other", ...
};

// Cuts a simple polygon of either winding. Points within `weld_distance` of their neighbour count as one.
Decomposition decompose(const Points& polygon, double weld_distance = 0.0025);

}  // namespace restep
