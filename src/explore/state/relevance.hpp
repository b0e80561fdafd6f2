#pragma once

#include <vector>

#include "driver/run_view.hpp"
#include "explore/search_space.hpp"

namespace restep {

// Which variables and entities decide how a play can go on. A score that nothing reads doesn't, and nor does a coin
// that only adds to it. Twenty such coins would otherwise make a million states of each place.
struct Relevance {
  Relevance(const SearchSpace& space, const RunView& view);

  std::vector<std::size_t> flags;  // Places among the probes of variables that mark progress, such as a count of keys.
  std::vector<Id> entities;        // Those of the scene's own whose absence matters.
  std::vector<Id> moved_scenery;   // Static bodies that an action may move.
};

}  // namespace restep
