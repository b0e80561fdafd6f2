#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "base/archive.hpp"
#include "check/replay.hpp"
#include "results/verdict.hpp"
#include "sim/simulation.hpp"

namespace restep {

// The checks that hold a scene against itself.

// Picks the frames at which a restore is most likely to go wrong.
class RestoreFrames {
 public:
  void watch(FrameNumber frame, const std::vector<Event>& events);
  // Up to 8, sorted, each with a step after it.
  std::vector<FrameNumber> pick(FrameNumber last_frame) const;

 private:
  std::map<EventType, FrameNumber> firsts_;
  FrameNumber busiest_ = 0;
  std::size_t most_events_ = 0;
};

// Rides along with a run: at each frame it goes back, steps forward again, and compares.
class Rollback {
 public:
  explicit Rollback(FrameNumber depth) : states_(static_cast<std::size_t>(depth) + 1), hashes_(states_.size()) {}
  void watch(const Simulation& simulation);
  CheckResult result(const ScenePtr& scene) const;

 private:
  std::vector<Writer> states_;
  std::vector<std::uint64_t> hashes_;
  FrameNumber restored_at_ = 0;
  std::optional<Divergence> failure_;
};

// `determinism` and `continuation`, as far as `checks` has them. One second run serves both unless it fails.
std::vector<CheckResult> check_second_run(const Replayer& replayer, unsigned checks, const Replay& plan);
CheckResult check_cold_restore(const ScenePtr& scene, const std::vector<FrameNumber>& frames);
CheckResult check_order(const ScenePtr& scene, const LevelReader& read_level);

}  // namespace restep
