#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "explore/playhead.hpp"
#include "explore/state/goals.hpp"

namespace restep {

enum class RolloutKind : std::uint8_t {
  random,    // Random held inputs for a second or two, and for longer while it finds new cells.
  gentle,    // A short one for a vehicle that heads for its goal, with some inputs at rest.
  wait,      // No input.
  scripted,  // The checkpoint's log.
  survey,    // The same, with no cells kept. The CellMapper learns from it what changes by itself.
};
constexpr std::string_view spelling(RolloutKind /*tag*/) { return "random gentle wait scripted survey"; }

// Go back to a checkpoint, and play from there.
struct RolloutTask {
  RolloutKind kind = RolloutKind::random;
  Checkpoint start;
  std::uint64_t start_key = 0;  // Of its cell, which may depend on the frame before.
  bool starts_on_ground = false;
  FrameNumber last_frame = 0;  // It goes no further.
  std::uint64_t seed = 0;
};

// A state that is new, or was reached sooner than before.
struct Discovery {
  Cell cell;
  FrameNumber frame = 0;
  std::vector<double> distances;  // To each goal that is a condition.
  Points positions;
  bool can_go_on = false;
  bool led_to_crash = false;  // Its rollout ended the run soon after, and not at a goal.
  std::string state;
  std::uint64_t digest = 0;
};

// Where a rollout met a failure or a goal.
struct Arrival {
  std::optional<Failure> failure;
  std::uint64_t goal = 0;
  FrameNumber frame = 0;
  Vec position;
  std::int32_t world = 0;
  std::uint64_t digest = 0;  // Of the run there.
};

struct Rollout {
  std::uint64_t frames = 0;
  InputLog rows;                       // After its start.
  std::vector<std::uint64_t> visited;  // The keys of the cells that it went through, each once.
  std::vector<Discovery> discoveries;
  std::vector<Arrival> arrivals;
  std::optional<Discovery> after_wait;  // Where a wait got to.

  // The cells on the ground, in order, and how many of them came before it last reached a goal or the run ended.
  std::vector<std::uint64_t> footsteps;
  std::optional<std::uint64_t> footsteps_to_exit;

  bool saw_change = false;           // With no input, something besides the hero moved or changed.
  bool left_idle_path = false;       // Something followed was not where it is with no input.
  std::vector<std::uint8_t> judged;  // For each invariant.
  std::vector<std::uint8_t> fired;   // For each action.

  std::optional<FrameNumber> unrepeatable_by;  // Its checkpoint wasn't as it had been, so it has nothing else.
};

// The frame at which each known cell was first reached.
using KnownCells = std::unordered_map<std::uint64_t, FrameNumber>;

// Plays rollouts. Each process has its own copy, made after the survey.
struct RolloutPlayer {
  // `start` is at the search's first frame.
  RolloutPlayer(const SearchSpace& source, Session& start)
      : space(source),
        mapper(source, start),
        goals(list_goals(source, start.view(), mapper)),
        is_visited(goals.size()),
        evaluations_at_start(source.scene->expectations.size()) {
    for (std::size_t i = 0; i < evaluations_at_start.size() && source.settings.from; ++i)
      evaluations_at_start[i] = start.expectations().evaluations_of(i);
  }

  Rollout play(const RolloutTask& task, const KnownCells& known);

  const SearchSpace& space;
  CellMapper mapper;
  std::vector<Goal> goals;
  std::vector<std::uint8_t> is_visited;  // For each goal: it is a match of `visit` that needn't be tested again.
  std::vector<std::uint64_t> evaluations_at_start;  // Of each expectation.
  std::vector<std::uint64_t> idle_path;             // A hash of the followed positions at each frame of the survey.
};

template <class Archive>
void transfer(Archive& archive, RolloutTask& t) {
  archive(t.kind, t.start, t.start_key, t.starts_on_ground, t.last_frame, t.seed);
}
template <class Archive>
void transfer(Archive& archive, Discovery& d) {
  archive(d.cell, d.frame, d.distances, d.positions, d.can_go_on, d.led_to_crash, d.state, d.digest);
}
template <class Archive>
void transfer(Archive& archive, Arrival& a) {
  archive(a.failure, a.goal, a.frame, a.position, a.world, a.digest);
}
template <class Archive>
void transfer(Archive& archive, Rollout& r) {
  archive(r.frames, r.rows, r.visited, r.discoveries, r.arrivals, r.after_wait, r.footsteps, r.footsteps_to_exit,
          r.saw_change, r.left_idle_path, r.judged, r.fired, r.unrepeatable_by);
}

}  // namespace restep
