#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "compat/old_failures.hpp"
#include "driver/due_list.hpp"
#include "model/event.hpp"
#include "results/expectation_results.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

class RunView;

// How one expectation has fared so far.
struct ExpectationState {
  std::uint64_t count = 0;  // Evaluations, or matching events.
  // For `eventually`: each subject's last values while it isn't yet true of it; then nothing.
  std::map<Id, std::string> awaited;
  std::map<Id, FrameNumber> true_since;  // With `for`: each subject of which the condition is true now.

  // These are set once it has failed for good.
  std::string failure;
  FailureKind kind = FailureKind::wrong_value;
  FrameNumber frame = 0;
  Strings subjects;
};

template <class Archive>
void transfer(Archive& archive, ExpectationState& t) {
  archive(t.count, t.failure, t.awaited);
  if (archive.version() >= 2) archive(t.true_since);
  if (archive.version() >= 3) {
    archive(t.kind, t.frame, t.subjects);
  } else if (is_old_evaluation_failure(t.failure)) {
    t.kind = FailureKind::not_evaluated;
  }
}

// Judges the scene's [[expect]] tables. They never change the run or its hashes.
class Expectations {
 public:
  Expectations(RunView& run, const Scene& scene);

  void judge_due();
  // Why it has failed for good, whatever follows. Empty if it hasn't.
  const std::string& failure_of(std::size_t index) const { return tallies_[index].failure; }
  // How often its condition has been evaluated.
  std::uint64_t evaluations_of(std::size_t index) const { return tallies_[index].count; }
  // Those that did so at the current frame.
  const std::vector<std::size_t>& just_failed() const { return just_failed_; }
  // For one that has failed for good.
  Failure failure(std::size_t index) const;
  Diagnostic failure_message(std::size_t index) const { return failure(index).diagnostic; }
  // Those of `results` that only the end of the run has shown.
  std::vector<Diagnostic> failures_at_end(const ExpectationResults& results) const;
  // The results if the run ends after `last_judged`. That is the frame before the current one if the run broke in it.
  ExpectationResults sum_up(FrameNumber last_judged, RunEnding ending) const;

  template <class Archive>
  friend void transfer(Archive& archive, Expectations& expectations) {
    transfer_sized(archive, expectations.tallies_);
    if (archive.version() >= 3) archive(expectations.touches_);
  }

 private:
  void judge(const DueList::Due& due, std::span<const Event> events);
  void judge_touches();

  RunView& run_;
  std::vector<ExpectationState> tallies_;
  std::vector<std::size_t> just_failed_;
  DueList due_;
  // Characters have no contact events, so an expectation that only forbids contacts counts their touches too.
  std::vector<std::uint32_t> counting_touches_;
  std::vector<Event> touches_;  // As of the last frame, while any expectation counts them.
};

}  // namespace restep
