#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "results/expectation_results.hpp"
#include "scene/spec/scene.hpp"
#include "sim/script/due_list.hpp"

namespace restep {

struct Run;

// How one expectation has fared so far.
struct ExpectationState {
  std::uint64_t count = 0;  // Evaluations, or matching events.
  std::string failure;
  // For `eventually`: each subject's last values while it isn't yet true of it; then nothing.
  std::map<Id, std::string> awaited;
  std::map<Id, FrameNumber> true_since;  // With `for`: each subject of which the condition is true now.
};

template <class Archive>
void transfer(Archive& archive, ExpectationState& t) {
  archive(t.count, t.failure, t.awaited);
  if (archive.version() >= 2) archive(t.true_since);
}

// Judges the scene's [[expect]] tables. They never change the run or its hashes.
class Expectations {
 public:
  Expectations(Run& run, const Scene& scene) : run_(run), tallies_(scene.expectations.size()) {}

  void judge_due();
  // Why it has failed for good, whatever follows. Empty if it hasn't.
  const std::string& failure_of(std::size_t index) const { return tallies_[index].failure; }
  // Those that did so at the current frame.
  const std::vector<std::size_t>& just_failed() const { return just_failed_; }
  // Those of `results` that only the end of the run has shown.
  std::vector<Diagnostic> failures_at_end(const ExpectationResults& results) const;
  // An expectation's failure as a message at its line.
  Diagnostic failure_message(std::size_t index) const;
  // The results if the run ends after `last_judged`. That is the frame before the current one if the run broke in it.
  // If `has_quit`, a program ended the run by itself, and an expectation that it cut off fails.
  ExpectationResults sum_up(FrameNumber last_judged, bool has_quit) const;

  template <class Archive>
  friend void transfer(Archive& archive, Expectations& expectations) {
    transfer_sized(archive, expectations.tallies_);
  }

 private:
  void judge(const DueList::Due& due);

  Run& run_;
  std::vector<ExpectationState> tallies_;
  std::vector<std::size_t> just_failed_;
  DueList due_;
};

}  // namespace restep
