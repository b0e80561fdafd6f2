#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "run/session.hpp"

namespace restep {

// What the search makes of one frame. Frames with the same `key` count as the same state.
struct Cell {
  std::uint64_t key = 0;
  // The same for each followed thing's place alone. A state is promising if any of these is rare.
  std::vector<std::uint64_t> places;
  bool is_airborne = false;  // A character in the air has few choices.
};

// Reads a scene's [explore] against a run.
class SearchWatcher {
 public:
  static constexpr double square = 0.5;  // The size of a cell, in metres.

  // Refuses a scene that has no inputs, nothing to follow, or nothing to find.
  explicit SearchWatcher(const Scene& scene);

  bool has_goal() const { return static_cast<bool>(settings_.goal); }
  std::size_t watched_count() const { return watched_.size(); }
  bool could_fail() const { return !watched_.empty(); }
  bool follows_characters() const { return follows_characters_; }

  // Call it at the first frame of each run or restore, and `advance` after each later one.
  void restart(Session& simulation);
  void advance(Session& simulation);

  const Cell& cell() const { return cell_; }
  // In metres.
  const Points& positions() const { return positions_; }

  // The first `always`, `never` or greatest count that has failed.
  std::optional<std::size_t> failed_expectation(const Session& simulation) const;
  bool is_at_goal(Session& simulation) const;
  // Roughly how far the goal's comparisons are from being true.
  double distance_to_goal(Session& simulation) const;

 private:
  void list_entities(const Run& run);

  const Scene& scene_;
  ExploreSettings settings_;
  std::vector<std::size_t> watched_;
  std::vector<std::size_t> flags_;  // Variables that events assign, such as a count of keys.
  bool follows_characters_ = false;
  std::vector<Id> followed_;
  std::uint64_t missing_ = 0;  // A hash of the entities that are gone or disabled.
  std::uint64_t missing_count_ = 0;
  std::vector<double> earlier_;  // The previous value of each expression in `also`.
  Cell cell_;
  Points positions_;
  std::vector<std::int64_t> words_;
};

}  // namespace restep
