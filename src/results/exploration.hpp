#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "geometry/vec.hpp"
#include "model/failure.hpp"
#include "model/input_log.hpp"
#include "results/evidence.hpp"

namespace restep {

// Places here are in scene units, and are those of the first thing that is followed.

// A way from frame 0 to somewhere.
struct Route {
  InputLog rows;
  FrameNumber frame = 0;
  Vec place;
  bool leaves_world = false;   // At its last frame, so its place is that of the frame before.
  std::int32_t world = 0;      // Of that place.
  bool goes_by_clock = false;  // A program's `rows` do.
};

struct FailureRoute {
  Route route;
  Failure failure;
};

struct GoalResult {
  std::string name;
  bool is_visit = false;  // A match of `visit`, and not a condition.
  bool is_reached = false;
  std::optional<Route> route;      // To the goal, or else to the nearest state, if one is nearer than the others.
  std::optional<Vec> target;       // Where the goal is, if it has a place.
  std::uint64_t frames_spent = 0;  // By the search, until it first got there.
};

// States from which no input leads to a goal or ends the run.
struct SoftLock {
  Route route;
  Points squares;  // Its extent.
};

struct Exploration {
  std::vector<FailureRoute> failures;  // In the order in which they were found.
  std::vector<GoalResult> goals;
  std::vector<SoftLock> soft_locks;
  std::vector<Route> undecided;  // To states whose search found no way out, but hadn't finished.
  Route longest;

  // Why it can't pass though it may have found nothing, such as that no input moves the hero.
  Strings objections;
  std::vector<Diagnostic> warnings;
  std::string why_slow;  // Why a program couldn't be forked.
  bool looked_for_failures = false;
  bool looked_for_soft_locks = false;
  Verdict verdict;

  std::uint64_t frames = 0;  // Of the budget.
  std::uint64_t frames_to_last_state = 0;
  std::uint64_t states = 0;
  bool was_interrupted = false;
  std::uint64_t square_count = 0;  // That something followed was in.
  Points reached;                  // The centres of those in the world of `route()`, row by row,
  double square = 0;               // and their size.

  // The one that a log or a scene replays.
  const Route& route() const {
    if (!failures.empty()) return failures[0].route;
    if (!soft_locks.empty()) return soft_locks[0].route;
    if (goals.empty()) return longest;
    const std::optional<Route>& first = goals[0].route;
    return first ? *first : longest;
  }
};

}  // namespace restep
