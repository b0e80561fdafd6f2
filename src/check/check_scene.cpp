#include "check/check_scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "base/io/output_file.hpp"
#include "check/golden_file.hpp"
#include "check/program_checks.hpp"
#include "check/run_checks.hpp"
#include "process/process.hpp"
#include "results/explanation.hpp"
#include "run/platform.hpp"
#include "scene/load/load.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

// Tests one scene: it gathers the checks' results, and keeps the scene's golden.
class SceneChecker {
 public:
  SceneChecker(const SceneFile& file, const CheckOptions& options) : file_(file), options_(options) {
    run_options_.call.overrides = file.overrides(options.call.overrides);
  }

  SceneResult run() {
    try {
      scene_ = load_case(file_, options_.call.overrides, options_.read_level);
      result_.diagnostics = scene_->warnings;
      result_.files = scene_->paths;
      result_.skip = scene_->test.skip;
      checks_ = options_.checks().for_scene(*scene_);
      if (result_.skip.empty()) run_checks();
    } catch (const Error& error) {
      add_error(error);
    }
    for (std::size_t i = 0; i < words<Check>().size(); ++i) {
      const auto check = static_cast<Check>(i);
      if (wants(check) && std::ranges::count(result_.checks, check, &CheckResult::check) == 0) add({.check = check});
    }
    std::ranges::sort(result_.checks, {}, &CheckResult::check);
    return std::move(result_);
  }

 private:
  bool wants(Check check) const { return has(checks_, check); }

  void run_checks() {
    if (scene_->test.timeout && !options_.call.timeout) limit_job_time(*scene_->test.timeout);
    if (wants(Check::golden)) open_golden();
    run_.emplace(scene_, file_.path, run_options_, checks_);
    try {
      run_->run_first([&](const Session& simulation) { compare_hash(simulation); });
    } catch (const Error&) {
      // An expectation that failed before the run broke is the likelier cause, so it is reported first.
      if (wants(Check::expect) && !run_->expectations().failures.empty())
        add({.check = Check::expect, .verdict = run_->expectations().verdict()});
      if (golden_ && !matches_golden_ && !options_.update && !run_->first_trace().empty()) compare_broken_run();
      throw;
    }
    result_.digest = hex(run_->digest());
    for (CheckResult& check : run_->run(checks_)) add(std::move(check));
    add_diagnostics(run_->warnings());
    refuse_short_case();
    if (wants(Check::golden)) check_golden();
    if (scene_->expectations.empty()) settle_empty_expect();
  }

  // Only the command line may cut a run short of its expectations.
  void refuse_short_case() const {
    const auto sets_frames = [](const std::string& setting) { return setting.starts_with("frames="); };
    const ExpectationResults& results = run_->expectations();
    if (results.ending != RunEnding::frames_option || results.skipped.empty() ||
        std::ranges::none_of(file_.settings, sets_frames))
      return;
    refuse(scene_->test.vary->at, "this case's `frames` ends the run before an expectation is judged: {}",
           results.skipped[0]);
  }

  // With no [[expect]], all that `expect` has seen is that the run reached its end. That isn't enough to pass a scene
  // that no other check has judged.
  void settle_empty_expect() {
    const auto expect = std::ranges::find(result_.checks, Check::expect, &CheckResult::check);
    if (expect == result_.checks.end() || expect->verdict.failed()) return;
    Evidence evidence = expect->verdict.evidence();
    evidence.values = {"the run's end"};
    expect->verdict = result_.is_skipped() ? Verdict::skip("this scene has no [[expect]]") : Verdict::from(evidence);
  }

  void add(CheckResult check) {
    if (check.verdict.failed()) result_.exit = std::max(result_.exit, Exit::failed);
    if (check.verdict.failed() && check.check == Check::expect) add_diagnostics(run_->expectations().messages());
    if (check.difference) {
      for (const BodyPlan& plan : scene_->bodies) {
        if (plan.body.name == check.difference->body && plan.at.file->path == file_.path) check.line = plan.at.line;
      }
    }
    result_.checks.push_back(std::move(check));
  }
  void add_diagnostics(const std::vector<Diagnostic>& list) {
    result_.diagnostics.insert(result_.diagnostics.end(), list.begin(), list.end());
  }
  void add_error(const Error& error) {
    result_.exit = std::max(result_.exit, error.exit);
    add_diagnostics(error.diagnostics);
  }

  void open_golden() {
    try {
      if (path_exists(file_.golden())) golden_.emplace(file_.golden());
    } catch (const Error& error) {
      damage_ = error;
    }
    matches_golden_ = golden_ && golden_->info().first_frame == 0;
  }

  void compare_hash(const Session& simulation) {
    if (!matches_golden_) return;
    matches_golden_ = golden_->next()->hash == simulation.hash() &&
                      simulation.at_end() == (simulation.number() == golden_->end().last_frame);
    if (!matches_golden_ && !options_.update && !scene_->golden.tolerance) run_->note_failure();
  }

  // A game that crashes or waits on its last screen has often left its golden long before.
  void compare_broken_run() {
    if (std::optional<CheckResult> check = compare_broken_program(file_.golden(), run_->first_trace(), *scene_))
      add(std::move(*check));
  }

  std::uint64_t frames() const { return static_cast<std::uint64_t>(run_->expectations().last_frame) + 1; }

  CheckResult compare_golden() {
    if (!options_.moved_from.empty())
      return {.check = Check::golden,
              .verdict = Verdict::fail(),
              .details = {fmt::format("this scene was moved or renamed, and its golden is still {}; `{}` moves it",
                                      options_.moved_from,
                                      suggest(Suggestion::update, options_.call, options_.call.paths))}};
    if (!golden_)
      return {.check = Check::golden,
              .verdict = Verdict::fail(),
              .details = {damage_ ? "the golden can't be read" : "there is no golden " + file_.golden() + " yet"}};
    if (matches_golden_ && golden_->info().sources == scene_->sources) return same_hashes_as_golden(frames());
    const auto draw = [&](FrameSource& expected, FrameSource& actual, const Comparison& comparison) {
      keeping_verdict(false, [&] { options_.draw(expected, actual, comparison); });
    };
    return compare_with_golden(file_, {scene_, run_->first_trace()}, matches_golden_, run_options_.call,
                               options_.read_level, options_.update || !options_.draw ? DrawDifference() : draw);
  }

  void check_golden() {
    CheckResult check = compare_golden();
    ensure(check.verdict.outcome() != Outcome::skip, "the golden check has neither passed nor failed");
    keeping_verdict(!options_.update && options_.collected.empty(), [&] { write_files(check); });
    if (damage_ && !result_.recorded) add_error(*damage_);
    add(std::move(check));
  }

  // A file that can't be written must not hide the difference. If nobody asked for the file, that is only a warning.
  void keeping_verdict(bool is_optional, const std::function<void()>& write) {
    try {
      write();
    } catch (Error& error) {
      if (is_optional) error.exit = Exit::ok;
      for (Diagnostic& diagnostic : error.diagnostics) diagnostic.warning = is_optional;
      add_error(error);
    }
  }

  void write_files(CheckResult& check) {
    if (!options_.may_record()) return;
    // A candidate that an earlier run left is out of date, whatever happens now.
    if (options_.update || !options_.candidate.empty()) remove_file(file_.candidate());
    if (check.verdict.failed()) return record(check);
    const std::optional<Diagnostic> problem = check_summary(file_.golden(), suggested(Suggestion::update));
    if (problem && options_.update) {
      write_summary(file_.golden());
    } else if (problem) {
      add_error(Error(problem->warning ? Exit::ok : Exit::bad_input, {*problem}));
    }
  }

  std::string suggested(Suggestion what) const { return suggest(what, options_.call, {file_.name()}); }

  void record(CheckResult& check) {
    if (!options_.moved_from.empty()) return;
    if (!passes_other_checks()) return check.details.push_back(labelled("not recorded", "the run fails another check"));
    const std::string objection = options_.force ? "" : platform_objection(file_.golden(), this_platform());
    if (options_.update && !objection.empty()) return check.details.push_back(labelled("not recorded", objection));
    const bool is_kept = options_.update || !options_.candidate.empty() || !options_.collected.empty();
    const std::string bytes = is_kept ? record_golden({scene_, run_->first_trace()}) : "";
    if (!options_.collected.empty()) write_file(options_.collected, bytes);
    if (options_.update) {
      install_golden(file_.golden(), bytes);
      result_.recorded = true;
      const std::string change = check.difference ? check.details[0] : "new golden " + file_.golden();
      check = same_hashes_as_golden(frames());
      check.details = {change};
      return;
    }
    if (!options_.candidate.empty()) {
      write_file(options_.candidate, bytes);
      result_.pending = true;
    }
    if (!objection.empty()) return;
    if (!golden_ && !damage_) check.details[0] += fmt::format("; `{}` records it", suggested(Suggestion::update));
    result_.accept = suggested(Suggestion::update);
    if (!options_.collected.empty()) result_.accept = suggested(Suggestion::accept_collected);
    if (result_.pending) result_.accept = suggested(Suggestion::accept);
  }

  // A golden is held to the scene's default checks, even those that this call didn't ask for. Under --update, those
  // that fail join the report.
  bool passes_other_checks() {
    if (result_.exit != Exit::ok) return false;
    bool passes = true;
    for (CheckResult& check : run_->run(CheckChoice().for_scene(*scene_) & ~checks_)) {
      if (!check.verdict.failed()) continue;
      passes = false;
      if (options_.update) add(std::move(check));
    }
    return passes;
  }

  const SceneFile& file_;
  const CheckOptions& options_;
  CheckOptions run_options_ = options_;  // With a case's settings among the overrides.
  unsigned checks_ = options_.checks().likely();
  SceneResult result_;
  ScenePtr scene_;
  std::optional<RunChecks> run_;
  std::optional<TraceReader> golden_;
  std::optional<Error> damage_;
  bool matches_golden_ = false;
};

}  // namespace

SceneResult check_scene(const SceneFile& file, const CheckOptions& options) {
  return SceneChecker(file, options).run();
}

}  // namespace restep
