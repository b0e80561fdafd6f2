#include "measure/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/io/files.hpp"
#include "measure/ranking.hpp"
#include "measure/reference.hpp"
#include "measure/survey.hpp"
#include "measure/timing.hpp"

namespace restep {

namespace {

std::string one_line(const Diagnostic& diagnostic) { return split(to_text(diagnostic), '\n').front(); }

// One scene's unknown figure leaves the row's unknown.
double worse_of(double one, double other) { return std::isnan(other) ? other : std::max(one, other); }

class SweepRun {
 public:
  SweepRun(const SweepPlan& plan, int processes, const TrialRunner& runner)
      : plan_(plan),
        processes_(processes),
        runner_(runner),
        references_(plan.references.size()),
        surveys_(plan.trials.size()),
        timings_(plan.trials.size()) {}

  SweepReport run() {
    record_references();
    survey();
    time_trials(timings_, plan_.runs, runner_);
    SweepReport report = plan_.report;
    for (std::size_t i = 0; i < report.rows.size(); ++i) fill(report.rows[i], i * report.scenes.size());
    rank_rows(report);
    return report;
  }

 private:
  // Where a reference stands in the scratch file. There may be thousands.
  struct StoredReference {
    std::uint64_t offset = 0;
    std::size_t size = 0;
    double chaos = NAN;
    std::string error;
  };

  void record_references() {
    const auto work = [&](std::size_t /*index*/, const ScenePtr& scene) {
      return record_reference(scene, first_measured_frame(plan_.from, *scene), runner_.read_level);
    };
    runner_.run(plan_.references, processes_, work, [&](std::size_t index, const Attempt<Reference>& attempt) {
      const std::string bytes = to_bytes(attempt.result);
      references_[index] = {
          .offset = store_.size(),
          .size = bytes.size(),
          .chaos = attempt.result.chaos,
          .error = attempt.breakdown ? one_line(attempt.breakdown->errors.front()) : attempt.result.chaos_error};
      store_.write(bytes);
    });
  }

  void survey() {
    const auto work = [&](std::size_t index, const ScenePtr& scene) {
      if (references_.empty()) return survey_scene(scene, first_measured_frame(plan_.from, *scene));
      const StoredReference& stored = references_[plan_.reference_of[index]];
      const auto reference = from_bytes<Reference>(store_.read(stored.offset, stored.size));
      Deviation deviation(reference);
      Survey survey = survey_scene(scene, first_measured_frame(plan_.from, *scene),
                                   [&](Session& simulation) { deviation.add(simulation); });
      survey.accuracy.position_error = deviation.result();
      return survey;
    };
    runner_.run(plan_.trials, processes_, work, [&](std::size_t index, const Attempt<Survey>& attempt) {
      surveys_[index] = attempt.result;
      timings_[index] = {.trial = plan_.trials[index], .breakdown = attempt.breakdown};
    });
  }

  void fill(SweepRow& row, std::size_t first_trial) const {
    const std::size_t scenes = plan_.report.scenes.size();
    for (const Timing& timing : std::span(timings_).subspan(first_trial, scenes)) {
      if (!timing.breakdown) continue;
      row.error = one_line(timing.breakdown->errors.front());
      return;
    }
    row.cost.samples.resize(static_cast<std::size_t>(plan_.runs));
    row.accuracy = surveys_[first_trial].accuracy;
    row.awake = 0;
    if (!references_.empty()) row.chaos = 0;
    for (std::size_t trial = first_trial; trial < first_trial + scenes; ++trial) add_trial(row, trial);
    row.awake /= static_cast<double>(scenes);
    judge(row, first_trial);
  }

  void judge(SweepRow& row, std::size_t first_trial) const {
    Evidence all{.ended_as_planned = true};
    const auto fail = [&](const std::string& why) {
      if (row.failed_expectation.empty()) row.failed_expectation = why;
    };
    for (std::size_t i = 0; i < plan_.report.scenes.size(); ++i) {
      const ExpectationResults& results = surveys_[first_trial + i].judgement;
      const Evidence own = results.verdict().evidence();
      all.frames += own.frames;
      all.expectations += own.expectations;
      all.ended_as_planned = all.ended_as_planned && own.ended_as_planned;
      for (const std::string& line : own.left_out) all.left_out.push_back(plan_.report.scenes[i] + ": " + line);
      row.expectations += results.passed + results.failures.size() + results.skipped.size();
      if (!results.failures.empty()) fail(row.scenes[i].failed_expectation);
      // Otherwise the row with the shortest run would pass most easily.
      if (results.ending == RunEnding::frames_option && !results.skipped.empty() &&
          row.settings.find("frames") != nullptr)
        fail("its `frames` is too short to judge every expectation");
    }
    row.verdict = row.failed_expectation.empty() ? Verdict::from(all) : Verdict::fail(all);
    if (row.expectations > 0 && !row.verdict.passed()) fail("no expectation was judged");
  }

  void add_trial(SweepRow& row, std::size_t trial) const {
    const Survey& survey = surveys_[trial];
    for (std::size_t run = 0; run < row.cost.samples.size(); ++run)
      row.cost.samples[run] += timings_[trial].samples[run];
    for (const AccuracyMetric& metric : accuracy_metrics)
      row.accuracy.*metric.value = worse_of(row.accuracy.*metric.value, survey.accuracy.*metric.value);
    row.awake += survey.workload.awake;
    SceneFigures& own =
        row.scenes.emplace_back(SceneFigures{.scene = plan_.trials[trial].path, .accuracy = survey.accuracy});
    for (const auto& [name, value] : survey.values) {
      own.values.set(name, value);
      row.values.set(name, row.values.find(name) != nullptr ? worse_of(row.values[name].number, value) : value);
    }
    if (!survey.judgement.failures.empty())
      own.failed_expectation = one_line(survey.judgement.failures.front().diagnostic);
    if (references_.empty()) return;
    const StoredReference& reference = references_[plan_.reference_of[trial]];
    row.chaos = worse_of(row.chaos, reference.chaos);
    if (row.reference_error.empty()) row.reference_error = reference.error;
    if (row.reference_error.empty() && std::isnan(survey.accuracy.position_error))
      row.reference_error = "its frames fall at other times";
  }

  const SweepPlan& plan_;
  const int processes_;
  const TrialRunner& runner_;
  ScratchFile store_;
  std::vector<StoredReference> references_;
  std::vector<Survey> surveys_;  // These two have one for each trial.
  std::vector<Timing> timings_;
};

}  // namespace

SweepReport run_sweep(const SweepPlan& plan, int processes, const TrialRunner& runner) {
  return SweepRun(plan, processes, runner).run();
}

}  // namespace restep
