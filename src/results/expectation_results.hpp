#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/failure.hpp"
#include "results/evidence.hpp"

namespace restep {

enum class RunEnding : std::uint8_t {
  last_frame,
  stop_when,
  frames_option,  // --frames came before the scene's own last frame.
  program_quit,
  unfinished,  // It broke, or is still going.
};

// How a run's expectations came out. They go by their names, or else their conditions.
struct ExpectationResults {
  FrameNumber last_frame = 0;  // That was judged.
  RunEnding ending = RunEnding::unfinished;
  std::uint64_t passed = 0;
  std::vector<Failure> failures;
  Strings skipped;        // Cut off by --frames or a broken run, or `optional` and cut off by any early end.
  Strings partly_judged;  // Those of `passed` whose `to` lies after an early end.

  Verdict verdict() const;
  std::vector<Diagnostic> messages() const;
};

// "`stop_when` ended the run at frame 12"
std::string describe(RunEnding ending, FrameNumber last_frame);

template <class Archive>
void transfer(Archive& archive, ExpectationResults& r) {
  archive(r.last_frame, r.ending, r.passed, r.failures, r.skipped, r.partly_judged);
}

}  // namespace restep
