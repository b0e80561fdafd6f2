#include "measure/bench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/io/files.hpp"
#include "measure/statistics.hpp"
#include "measure/survey.hpp"
#include "measure/timing.hpp"

namespace restep {

namespace {

class BenchRun {
 public:
  BenchRun(const BenchPlan& plan, const TrialRunner& runner)
      : plan_(plan), runner_(runner), report_{.machine = this_machine(), .overrides = plan.overrides} {}

  BenchReport run() {
    if (plan_.baseline && std::ranges::none_of(plan_.scenes, [&](const auto& scene) { return earlier(scene); }))
      refuse("the baseline has a timing of none of these scenes; it knows them by the paths that it was given");
    survey();
    time_trials(timings_, plan_.warmup, runner_);
    for (Timing& timing : timings_) timing.samples.clear();
    time_trials(timings_, plan_.runs, runner_);
    for (std::size_t i = 0; i < timings_.size(); ++i) {
      conclude(report_.rows[i], timings_[i]);
      // A busy spell ends, and a regression doesn't.
      for (int more = 3; more > 0 && seems_slower(report_.rows[i]); --more) {
        time_trials({&timings_[i], 1}, plan_.runs, runner_);
        conclude(report_.rows[i], timings_[i]);
      }
    }
    if (plan_.baseline) add_notes(*plan_.baseline);
    return std::move(report_);
  }

 private:
  void survey() {
    std::vector<Trial> trials;
    for (const std::string& scene : plan_.scenes) {
      timings_.push_back({.trial = trials.emplace_back(Trial{.path = scene, .overrides = plan_.overrides})});
      report_.rows.push_back({.scene = scene});
    }
    const auto work = [&](std::size_t index, const ScenePtr& scene) {
      check_has_steps(*scene, trials[index].path);
      return survey_scene(scene);
    };
    runner_.run(trials, 1, work, [&](std::size_t index, const Attempt<Survey>& attempt) {
      timings_[index].breakdown = attempt.breakdown;
      if (attempt.breakdown) return;
      BenchRow& row = report_.rows[index];
      row.digest = hex(attempt.result.digest);
      row.frames = attempt.result.frames;
      row.workload = attempt.result.workload;
    });
  }

  bool seems_slower(const BenchRow& row) const { return row.baseline && row.baseline->change > plan_.max_regression; }

  const BenchRow* earlier(const std::string& scene) const {
    if (!plan_.baseline) return nullptr;
    const auto found = std::ranges::find_if(plan_.baseline->rows, [&](const BenchRow& row) {
      return !row.cost.samples.empty() && absolute_path(row.scene) == absolute_path(scene);
    });
    return found != plan_.baseline->rows.end() ? &*found : nullptr;
  }

  void conclude(BenchRow& row, const Timing& timing) const {
    if (timing.breakdown) {
      row = {.scene = row.scene, .exit = timing.breakdown->exit, .errors = timing.breakdown->errors};
      return;
    }
    row.cost = cost_of(timing.samples);
    row.frame_times = frame_times_of(timing.frames);
    const BenchRow* before = earlier(row.scene);
    if (before == nullptr) return;
    row.baseline = change_between(cost_of(before->cost.samples), row.cost, plan_.max_regression);
    row.baseline->same_digest = before->digest == row.digest;
    row.exit = row.baseline->regressed ? Exit::failed : Exit::ok;
  }

  void add_notes(const BenchReport& baseline) {
    if (baseline.machine != report_.machine)
      report_.notes.push_back("the baseline is from a different machine: " + baseline.machine);
    std::set<std::string> timed;
    for (const std::string& scene : plan_.scenes) timed.insert(absolute_path(scene));
    for (const BenchRow& row : baseline.rows) {
      if (!timed.contains(absolute_path(row.scene)))
        report_.notes.push_back(row.scene + " is in the baseline, and wasn't timed now");
    }
    for (const BenchRow& row : report_.rows) {
      if (!row.errors.empty()) continue;
      if (!row.baseline) {
        report_.notes.push_back(row.scene + " isn't in the baseline");
        continue;
      }
      const BaselineChange& found = *row.baseline;
      if (!found.same_digest)
        report_.notes.push_back(row.scene + ": the digest differs from the baseline's, so the work isn't the same");
      if (found.change <= plan_.max_regression) continue;
      report_.notes.push_back(fmt::format("{} is {:.1f}% slower: beyond the limit of {:g}% {} the noise of {:.1f}%",
                                          row.scene, 100 * found.change, 100 * plan_.max_regression,
                                          found.regressed ? "and" : "but within", 100 * found.noise));
    }
  }

  const BenchPlan& plan_;
  const TrialRunner& runner_;
  BenchReport report_;
  std::vector<Timing> timings_;  // One a row.
};

}  // namespace

BenchReport run_bench(const BenchPlan& plan, const TrialRunner& runner) { return BenchRun(plan, runner).run(); }

}  // namespace restep
