#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explore/cell_mapper.hpp"
#include "geometry/convex.hpp"

namespace restep {

// A condition under `goal`, or a match of `visit`.
struct Goal {
  std::string name;
  const Term* condition = nullptr;
  std::optional<Vec> place;  // At the start, in metres.

  // To visit.
  Id entity = no_id;  // None for a marker.
  Id body = no_id;    // In whose frame the pieces are; or none, for the world's.
  std::vector<Convex> pieces;
  Bounds bounds;

  bool is_reached(Session& session, const CellMapper& mapper) const;
  // Roughly how far the condition's comparisons are from being true.
  double distance(Session& session, const CellMapper& mapper) const;
};

// The conditions come first. Refuses a pattern of `visit` that matches nothing at the search's first frame.
std::vector<Goal> list_goals(const SearchSpace& space, const RunView& view, const CellMapper& mapper);

}  // namespace restep
