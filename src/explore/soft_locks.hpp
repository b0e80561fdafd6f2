#pragma once

#include <cstdint>
#include <set>
#include <unordered_set>
#include <vector>

#include "explore/rounds.hpp"

namespace restep {

// Cells whose own search stopped finding new ones, and never got out.
struct Trap {
  Way way_in;
  std::unordered_set<std::uint64_t> keys;  // Of those on the ground.
  std::set<Square> squares;
};

// Takes each cell on the ground that has no known way to a goal or to the run's end, and searches from it alone.
class SoftLockFinder {
 public:
  SoftLockFinder(Rounds& rounds, Findings& findings) : rounds_(rounds), findings_(findings) {}

  // Decides what it can of `cells`. It may be called again once there are more.
  void examine(const CellArchive& cells);

  std::vector<Trap> traps;
  std::vector<Way> undecided;

 private:
  enum class Result : std::uint8_t { escaped, trapped, undecided };

  Result search_for_exit(Expedition& expedition);
  bool has_waited_enough(const CellArchive& archive) const;
  void add_trap(const CellArchive& inside, const CellArchive& cells, const CellArchive::Entry& root);
  bool is_in_known_trap(std::int32_t world, Vec position) const;
  void add_undecided(Way way);

  Rounds& rounds_;
  Findings& findings_;
};

}  // namespace restep
