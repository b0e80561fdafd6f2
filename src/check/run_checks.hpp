#pragma once

#include <optional>
#include <vector>

#include "base/io/files.hpp"
#include "check/check_options.hpp"
#include "check/repeatability.hpp"
#include "results/expectation_results.hpp"

namespace restep {

// A scene's first run, and every check but `golden`, which hold the scene against that run.
class RunChecks {
 public:
  // `wanted` are the checks that ride along with the first run, or start beside it.
  RunChecks(ScenePtr scene, std::string path, const CheckOptions& options, unsigned wanted);

  // Calls `watch` at each frame. If the run breaks, it throws, and `expectations` has those that had failed by then.
  void run_first(const std::function<void(const Session&)>& watch);
  // After `run_first`. A check that can't be made of this scene is among the results, as skipped.
  std::vector<CheckResult> run(unsigned checks);

  // From `watch`: the run is sure to fail, so a program that stops stepping needn't be waited for.
  void note_failure() { has_failed_ = true; }
  // The trace of a program's first run, as far as it got. Empty for any other run.
  std::string first_trace() const { return first_trace_ ? first_trace_->path() : ""; }
  const ExpectationResults& expectations() const { return expectations_; }
  const std::vector<Diagnostic>& warnings() const { return warnings_; }
  std::uint64_t digest() const { return digest_; }

 private:
  FrameNumber rollback_depth() const;
  CheckResult check_rollback();
  CheckResult check_exploration();
  ScenePtr scene_with_all_probes() const;
  std::vector<CheckResult> check_program(unsigned checks) const;

  ScenePtr scene_;
  std::string path_;
  const CheckOptions& options_;
  std::optional<Rollback> rollback_;
  std::optional<SecondRun> second_run_;
  ScratchFile hashes_;
  std::optional<ScratchFile> first_trace_;  // Of a program, which may not do the same twice.
  GameNotes game_;
  bool has_failed_ = false;
  ExpectationResults expectations_;
  std::vector<Diagnostic> warnings_;
  std::uint64_t digest_ = 0;
};

}  // namespace restep
