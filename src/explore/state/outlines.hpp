#pragma once

#include <vector>

#include "driver/run_view.hpp"
#include "geometry/convex.hpp"

namespace restep {

// The convex pieces of a body, collider or character, in the body's frame; or of an area, in the world's.
std::vector<Convex> local_pieces(const RunView& view, Id id);
Bounds bounds_around(const std::vector<Convex>& pieces);
// The radius of the circle around the origin that holds them.
double reach_of(const std::vector<Convex>& pieces);

}  // namespace restep
