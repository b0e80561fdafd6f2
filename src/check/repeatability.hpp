#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/archive.hpp"
#include "check/replay.hpp"
#include "process/process.hpp"
#include "results/verdict.hpp"
#include "run/session.hpp"

namespace restep {

// The checks that hold a scene against itself.

// Rides along with a run: at each frame it goes back, steps forward again, and compares.
class Rollback {
 public:
  explicit Rollback(FrameNumber depth) : states_(static_cast<std::size_t>(depth) + 1), hashes_(states_.size()) {}
  void watch(const Session& simulation);
  CheckResult result(const ScenePtr& scene) const;

 private:
  std::vector<Writer> states_;
  std::vector<std::uint64_t> hashes_;
  FrameNumber restored_at_ = 0;
  FrameNumber last_frame_ = 0;
  std::optional<ReplayResult> failure_;
};

// The second run of `determinism` and `continuation`. One run with restores serves both, unless it differs.
class SecondRun {
 public:
  SecondRun(const Replayer& replayer, const Scene& scene, unsigned checks)
      : replayer_(replayer), scene_(scene), checks_(checks) {}

  // Starts it on another core, beside the first run, if it is known how long that will be.
  void start_early();
  // Gives a result for each of the two that `checks` has. `first_hashes` is the first run's HashLog.
  std::vector<CheckResult> compare_with(int first_hashes, FrameNumber last_frame);

 private:
  Replay plan(FrameNumber last_frame) const { return {scene_.sources, last_frame, has(checks_, Check::continuation)}; }

  const Replayer& replayer_;
  const Scene& scene_;
  unsigned checks_;
  ScratchFile hashes_;
  std::optional<Process> early_;
};

CheckResult check_cold_restore(const ScenePtr& scene);
CheckResult check_order(const ScenePtr& scene, const LevelReader& read_level);

}  // namespace restep
