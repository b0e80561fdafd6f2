#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "explore/findings.hpp"
#include "explore/search.hpp"
#include "process/worker_pool.hpp"

namespace restep {

// One search: the main one, or one on the side, such as for a way out of what may be a soft lock.
struct Expedition {
  CellArchive archive;
  std::uint64_t number = 0;  // 0 for the main one.
  std::uint64_t frames = 0;
  std::uint64_t frames_waited = 0;
  bool has_escaped = false;  // A rollout ended the run, or came to a goal or a settled cell.
};

struct RoundPlan {
  std::size_t rollouts = 0;
  std::optional<std::size_t> goal;  // The condition that some of them head for.
  bool waits = false;               // Whether a waiter has a turn.
};

// Plays rollouts on several processes. A round's tasks are all chosen before any runs, and merged in order, so the
// number of processes changes nothing.
class Rounds {
 public:
  // The workers start in the first round, with a copy of `player` as it is then.
  Rounds(RolloutPlayer& player, Findings& findings, const SearchOptions& options);

  // Of the 256 MiB that saved states may take, each search on the side has this much. There are at most two.
  static constexpr std::size_t side_state_bytes = std::size_t{32} << 20;

  // A search on the side, from `start` alone.
  Expedition set_out(const Checkpoint& start, FrameNumber last_frame);
  // Plays `start`'s log up to `last_frame` in this process, outside the budget. It begins a path of its own.
  void play_log(Expedition& expedition, RolloutKind kind, const Checkpoint& start, FrameNumber last_frame);
  // Returns false if there was nothing to play, or the budget is spent.
  bool play(Expedition& expedition, const RoundPlan& plan);

  std::uint64_t budget() const { return static_cast<std::uint64_t>(player_.space.settings.budget); }
  std::uint64_t frames_left() const { return budget() - findings_.frames; }

 private:
  struct Request {
    std::uint64_t expedition = 0;
    std::vector<std::pair<std::uint64_t, FrameNumber>> new_cells;  // Since that expedition's last round.
    std::vector<std::uint8_t> is_visited;
    std::vector<RolloutTask> tasks;

    template <class Archive>
    friend void transfer(Archive& archive, Request& r) {
      archive(r.expedition, r.new_cells, r.is_visited, r.tasks);
    }
  };
  struct Start {
    CellArchive::PathPoint point;
    std::optional<std::size_t> waiter;
  };

  RolloutTask task_from(const CellArchive& archive, const CellArchive::Entry& entry, RolloutKind kind);
  // These two run in the workers.
  void prepare(std::string_view bytes);
  std::string work(std::size_t task);
  std::vector<Rollout> run(const Request& request);
  void merge(Expedition& expedition, const Start& start, Rollout& rollout);

  RolloutPlayer& player_;
  Findings& findings_;
  const SearchOptions& options_;
  std::uint64_t task_count_ = 0;
  std::uint64_t expedition_count_ = 0;

  WorkerPool pool_;

  // Each worker keeps its own copies of these up to date.
  Request request_;
  KnownCells known_to_main_;
  KnownCells known_to_other_;
  std::uint64_t other_number_ = 0;
};

}  // namespace restep
