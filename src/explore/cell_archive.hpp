#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "explore/rollout.hpp"

namespace restep {

// The search's memory: one saved state for each cell, the inputs that led there, and which cell to try next.
class CellArchive {
 public:
  static constexpr std::size_t most_state_bytes = std::size_t{256} << 20;
  static constexpr std::size_t most_cells = 1'000'000;

  // A place on a path: the rows of a rollout, and of those before it, up to a frame.
  struct Spot {
    std::size_t leg = 0;
    FrameNumber frame = 0;
  };
  struct Entry {
    Spot spot;
    double distance = 0;
    Vec position;
    std::string state;
    std::vector<std::uint32_t*> place_visits;
    std::uint32_t visits = 0;
    std::uint32_t picks = 0;
    bool is_airborne = false;
  };

  CellArchive(Discovery start, std::vector<double> inputs);

  // The cell that has been seen least; or `for_goal`, the one near the goal that has been tried least.
  const Entry* pick(bool for_goal);
  // Returns the leg that it made. Appends the cells that it kept to `news`.
  std::size_t add(Spot from, Rollout& rollout, std::vector<std::pair<std::uint64_t, FrameNumber>>& news);

  std::vector<InputRow> rows_to(Spot spot) const;
  std::vector<double> inputs_at(Spot spot) const;
  const std::deque<Entry>& entries() const { return entries_; }

 private:
  struct Leg {
    Spot from;
    std::vector<InputRow> rows;
  };
  using Ranked = std::pair<double, std::size_t>;
  using Queue = std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>>;

  bool keep(Discovery found, std::size_t leg);
  static double score(const Entry& entry, bool for_goal);
  void drop_states();

  std::deque<Entry> entries_;

  std::unordered_map<std::uint64_t, std::size_t> places_;
  std::unordered_map<std::uint64_t, std::uint32_t> place_visits_;
  std::vector<Leg> legs_;
  Queue by_novelty_;
  Queue by_distance_;
  std::size_t state_bytes_ = 0;
};

}  // namespace restep
