#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "geometry/vec.hpp"
#include "model/input_log.hpp"

namespace restep {

// A way from frame 0 to somewhere. Places are in scene units, and are those of the first thing that is followed.
struct Route {
  std::vector<InputRow> rows;
  FrameNumber frame = 0;
  Vec place;
  Diagnostic failure;  // If it ends in one.
  bool breaks = false;
};

struct Exploration {
  std::vector<Route> failures;  // In the order in which they were found.
  std::size_t watched = 0;      // Expectations that a search can break.
  std::size_t unwatched = 0;    // Those about one whole run, such as `that`.
  bool has_goal = false;
  std::optional<Route> to_goal;
  Route furthest;  // The nearest to the goal, or else the longest.

  std::uint64_t frames = 0;  // Simulated.
  std::uint64_t frames_to_goal = 0;
  std::uint64_t frames_to_last_state = 0;
  std::uint64_t states = 0;
  bool was_interrupted = false;
  Points reached;     // The centres of the squares that something followed was in,
  double square = 0;  // and their size.

  bool passes() const { return failures.empty() && (!has_goal || to_goal) && !was_interrupted; }
  // The one that the outputs show.
  const Route& route() const { return !failures.empty() ? failures[0] : to_goal ? *to_goal : furthest; }
};

}  // namespace restep
