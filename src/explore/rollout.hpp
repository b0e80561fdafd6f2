#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "explore/watcher.hpp"
#include "results/exploration.hpp"

namespace restep {

// Restore a state, and play random held inputs for a second or two.
struct RolloutTask {
  std::string state;
  std::vector<double> inputs;  // As they were held there.
  std::uint64_t seed = 0;
  bool keeps_states = true;  // Otherwise it is plain random play, to the scene's end.
  // For a vehicle that heads for the goal: the try is short, and leaves some inputs at rest.
  bool is_careful = false;
};

// A state that is new, or was reached sooner than before.
struct Discovery {
  Cell cell;
  FrameNumber frame = 0;
  double distance = 0;
  Points positions;
  std::string state;  // Empty if the run can't go on from it.
};

// Where a rollout met a failure or the goal.
struct Arrival {
  static constexpr std::int64_t goal = -1;
  static constexpr std::int64_t broken_run = -2;
  std::int64_t what = goal;  // Or an expectation's place.
  FrameNumber frame = 0;
  Vec position;
  Diagnostic failure;
};

struct Rollout {
  std::uint64_t frames = 0;
  std::vector<InputRow> rows;
  std::vector<std::uint64_t> visited;  // The keys of the cells that it went through.
  std::vector<Discovery> discoveries;
  std::vector<Arrival> arrivals;
};

// The frame at which each known cell was first reached.
using KnownCells = std::unordered_map<std::uint64_t, FrameNumber>;

Rollout roll_out(const ScenePtr& scene, SearchWatcher& watcher, const KnownCells& known, const RolloutTask& task);
Discovery discover(Session& simulation, const SearchWatcher& watcher);
// The failure at the current frame, or else the goal, if there is either. It steps first if `advances`.
std::optional<Arrival> next_arrival(Session& simulation, SearchWatcher& watcher, bool advances);

template <class Archive>
void transfer(Archive& archive, RolloutTask& t) {
  archive(t.state, t.inputs, t.seed, t.keeps_states, t.is_careful);
}
template <class Archive>
void transfer(Archive& archive, Discovery& d) {
  archive(d.cell.key, d.cell.places, d.cell.is_airborne, d.frame, d.distance, d.positions, d.state);
}
template <class Archive>
void transfer(Archive& archive, Arrival& a) {
  archive(a.what, a.frame, a.position, a.failure);
}
template <class Archive>
void transfer(Archive& archive, Rollout& r) {
  archive(r.frames, r.rows, r.visited, r.discoveries, r.arrivals);
}

}  // namespace restep
