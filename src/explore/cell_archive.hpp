#pragma once

#include <cmath>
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

// The search's memory: one state for each cell, the inputs that led there, and which cell to try next.
class CellArchive {
 public:
  static constexpr std::size_t most_cells = 1'000'000;

  // A moment of a play: the rows of one segment, and of those before it, up to a frame.
  struct PathPoint {
    std::size_t segment = 0;
    FrameNumber frame = 0;
  };
  struct Entry {
    std::uint64_t key = 0;
    PathPoint point;
    std::string state;         // A program has none.
    bool was_dropped = false;  // The state, to save memory.
    std::uint64_t digest = 0;
    Vec position;
    std::int32_t world = 0;
    double coin_factor = 1;  // A game's exit often waits for its coins, so each one makes a goal seem nearer.
    std::vector<double> distances;
    std::vector<std::uint32_t*> place_visits;
    std::uint32_t visits = 0;
    std::uint32_t picks = 0;
    bool is_airborne = false;
    bool can_go_on = false;
    bool led_to_crash = false;
  };
  // A state that stands for its region, and waits there with no input.
  struct Waiter {
    Entry now;
    FrameNumber waited = 0;
  };

  // No state from `last_frame` on is played from. Saved states take at most `most_bytes`.
  CellArchive(const Tuning& tuning, FrameNumber last_frame, std::size_t most_bytes)
      : tuning_(tuning), last_frame_(last_frame), most_bytes_(most_bytes) {}

  // A path that no other leads to. Returns its point at `frame`.
  PathPoint begin_path(InputLog rows, FrameNumber frame);
  // Takes the rollout's rows and discoveries. Returns the segment that its frames lie on.
  std::size_t add(PathPoint from, Rollout& rollout);
  // The cells that were added or reached sooner since the last call.
  std::vector<std::pair<std::uint64_t, FrameNumber>> take_new_cells() { return std::exchange(new_cells_, {}); }

  // The cell that has been seen least; or the one near a goal that has been tried least. Null if there is none.
  const Entry* pick(std::optional<std::size_t> goal);
  // The waiter that has waited least, among those that can go on.
  std::optional<std::size_t> next_waiter() const;
  const Waiter& waiter(std::size_t index) const { return waiters_[index]; }
  // `end` lies on `segment`. With none, the wait has ended the run.
  void finish_wait(std::size_t index, std::size_t segment, std::optional<Discovery> end);

  InputLog rows_to(PathPoint point) const;
  Checkpoint checkpoint(const Entry& entry) const;

  const std::deque<Entry>& entries() const { return entries_; }
  FrameNumber last_frame() const { return last_frame_; }
  std::size_t region_count() const { return waiters_.size(); }
  // Counts places on the ground, and the first few phases at each. It stops rising once a search has seen all that
  // there is.
  std::size_t variety() const { return variety_; }
  // The least distance so far to a goal that is a condition.
  double least_distance(std::size_t goal) const { return goal < least_.size() ? least_[goal] : HUGE_VAL; }
  std::size_t ground_count() const { return ground_count_; }

 private:
  struct PathSegment {
    std::optional<PathPoint> from;
    InputLog rows;
  };
  struct Place {
    std::uint32_t visits = 0;
    std::uint32_t cells = 0;
  };
  using Ranked = std::pair<double, std::size_t>;
  using Queue = std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>>;

  bool keep(Discovery found, std::size_t segment);
  void count_new_cell(const Cell& cell, Entry& entry);
  void store(Entry& entry, Discovery found, std::size_t segment);
  bool is_playable(const Entry& entry) const { return entry.can_go_on && entry.point.frame < last_frame_; }
  double score(const Entry& entry, std::optional<std::size_t> goal) const;
  void drop_states();

  const Tuning& tuning_;
  FrameNumber last_frame_;
  std::size_t most_bytes_;
  std::size_t bytes_ = 0;

  std::deque<Entry> entries_;
  std::unordered_map<std::uint64_t, std::size_t> index_by_key_;
  std::unordered_map<std::uint64_t, Place> places_;
  std::vector<PathSegment> segments_;
  std::deque<Waiter> waiters_;
  std::unordered_map<std::uint64_t, std::size_t> waiter_by_region_;
  Queue by_novelty_;
  std::vector<Queue> by_distance_;  // For each goal that is a condition.
  std::vector<double> least_;
  std::vector<std::pair<std::uint64_t, FrameNumber>> new_cells_;
  std::size_t variety_ = 0;
  std::size_t ground_count_ = 0;
};

}  // namespace restep
