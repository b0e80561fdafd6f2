#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "explore/cell_archive.hpp"
#include "explore/escape_graph.hpp"

namespace restep {

// A square of a world's map.
struct Square {
  std::int32_t world = 0;
  double row = 0;
  double column = 0;

  friend auto operator<=>(const Square&, const Square&) = default;
};
Square square_at(std::int32_t world, Vec position, const Tuning& tuning);
// In metres. Infinite between worlds.
double distance_between(const Arrival& a, const Arrival& b);

// An arrival, and the search's inputs that lead to it.
struct Way {
  Arrival arrival;
  InputLog log;
};

Way way_to(const CellArchive::Entry& entry, const CellArchive& archive);

// What the rollouts have shown so far, whichever archive they started from.
struct Findings {
  explicit Findings(const RolloutPlayer& player);

  // Before the archive takes its discoveries.
  void add_observations(const Rollout& rollout);
  // The arrival lies on `segment` of `archive`.
  void add_arrival(const Arrival& arrival, const CellArchive& archive, std::size_t segment);
  bool has_reached_all() const;
  // It ends the search, since each hang takes many seconds.
  bool has_found_hang() const;

  const SearchSpace& space;
  const Tuning& tuning;
  std::uint64_t frames = 0;  // Of the budget.

  std::vector<Way> failures;
  std::vector<std::optional<Way>> goals;  // The quickest way to each.
  std::vector<std::uint64_t> frames_to_goals;
  std::set<Square> squares;
  EscapeGraph escapes;
  bool has_found_exit = false;
  bool has_seen_change = false;
  bool has_left_idle_path = false;
  std::vector<bool> judged;  // For each invariant.
  std::vector<bool> fired;   // For each action.
};

}  // namespace restep
