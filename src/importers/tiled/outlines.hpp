#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "geometry/vec.hpp"

namespace restep {

struct TileOutline {
  Points points;  // Clockwise on a screen around what is solid. A loop ends on its first point.
  int surface;
};

// Joins shapes that abut into outlines with no edge between them, since a sliding body catches on a buried edge.
// An outline is cut only where its surface changes.
class OutlineMerger {
 public:
  // Coordinates must be within this.
  static constexpr double reach = 1e9;

  void add(const Points& polygon, int surface);
  // With `tops_only`, just the edges that face up a screen.
  std::vector<TileOutline> outlines(bool tops_only) const;

  using GridPoint = std::array<std::int64_t, 2>;  // In ten-thousandths, so that equal points compare equal.
  struct Edge {
    int surface;
    GridPoint from;
    GridPoint to;
    auto operator<=>(const Edge&) const = default;
  };

 private:
  // Where edges of one surface and direction start or stop along an upright or level line.
  struct Change {
    std::size_t axis;
    std::int64_t line;
    std::int64_t along;
    bool forward;
    int surface;
    auto operator<=>(const Change&) const = default;
  };

  void add_edge(GridPoint from, GridPoint to, int surface);
  std::vector<Edge> exposed_edges() const;

  std::map<Change, int> changes_;
  std::map<std::pair<GridPoint, GridPoint>, int> slanted_;
};

}  // namespace restep
