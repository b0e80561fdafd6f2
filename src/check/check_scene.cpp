#include "check/check_scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/io/output_file.hpp"
#include "base/io/process_pool.hpp"
#include "check/golden_file.hpp"
#include "check/hash_log.hpp"
#include "check/program_checks.hpp"
#include "check/repeatability.hpp"
#include "explore/search.hpp"
#include "results/explanation.hpp"
#include "scene/load/load.hpp"
#include "sim/platform.hpp"
#include "sim/simulation_source.hpp"
#include "trace/trace_reader.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

namespace {

constexpr unsigned second_run_checks = bits(Check::determinism, Check::continuation);

class SceneChecker {
 public:
  SceneChecker(const SceneFile& file, const CheckOptions& options)
      : file_(file), options_(options), result_{.scene = file.path} {}

  SceneResult run() {
    try {
      scene_ = load_scene(file_.path, options_.overrides, options_.read_level);
      result_.diagnostics = scene_->warnings;
      result_.files = scene_->paths;
      checks_ = options_.checks.for_scene(*scene_);
      if (!scene_->test.skip.empty()) return skipped();
      if (scene_->test.timeout && !options_.has_timeout) limit_job_time(*scene_->test.timeout);
      if (wants(Check::golden)) open_golden();
      if (options_.may_overlap && wants(Check::continuation) && !scene_->program && !scene_->header.stop_when)
        ahead_.emplace([&] { return to_bytes(options_.replayer->replay_ahead(*scene_)); });
      run_reference();
      run_other_checks(checks_);
      if (wants(Check::explore)) check_exploration();
      if (wants(Check::golden)) check_golden();
    } catch (const Error& error) {
      add_error(error);
    }
    for (std::size_t i = 0; i < words<Check>().size(); ++i) {
      const auto check = static_cast<Check>(i);
      if (wants(check) && std::ranges::count(result_.checks, check, &CheckResult::check) == 0)
        add({.check = check, .outcome = Outcome::skip, .details = why_skipped(check)});
    }
    skip_empty_expect();
    std::ranges::sort(result_.checks, {}, &CheckResult::check);
    return std::move(result_);
  }

 private:
  bool wants(Check check) const { return has(checks_, check); }

  SceneResult skipped() {
    for (std::size_t i = 0; i < words<Check>().size(); ++i) {
      if (wants(static_cast<Check>(i))) add({.check = static_cast<Check>(i), .outcome = Outcome::skip});
    }
    if (!result_.checks.empty()) result_.checks[0].details = {"skipped: " + scene_->test.skip};
    return std::move(result_);
  }

  void check_exploration() {
    if (!scene_->explore)
      return add({.check = Check::explore, .outcome = Outcome::skip, .details = {"this scene has no [explore]"}});
    const Exploration found = explore(scene_, {.shortens = false});
    if (found.passes()) return add({.check = Check::explore});
    Strings details = describe(found);
    details.push_back(labelled("see it", fmt::format("restep explore {} -o map.html", shell_word(file_.path))));
    add({.check = Check::explore, .outcome = Outcome::fail, .details = std::move(details)});
  }

  void add(CheckResult check) {
    if (check.outcome == Outcome::fail) result_.exit = std::max(result_.exit, Exit::failed);
    for (const BodyPlan& plan : check.difference ? std::span(scene_->bodies) : std::span<const BodyPlan>()) {
      if (plan.body.name == check.difference->body && plan.at.file->path == file_.path) check.line = plan.at.line;
    }
    result_.checks.push_back(std::move(check));
  }
  void add_error(const Error& error) {
    result_.exit = std::max(result_.exit, error.exit);
    result_.diagnostics.insert(result_.diagnostics.end(), error.diagnostics.begin(), error.diagnostics.end());
  }

  Strings why_skipped(Check check) const {
    if (!scene_ || !scene_->program || result_.digest.empty()) return {};
    return {fmt::format("`{}` is skipped, since it can't be done to a program", word(check))};
  }

  // Beside other checks, `expect` passes a scene with no expectations. Alone, it would pass a scene that nothing
  // judged.
  void skip_empty_expect() {
    const auto expect = std::ranges::find(result_.checks, Check::expect, &CheckResult::check);
    const auto skipped = std::ranges::count(result_.checks, Outcome::skip, &CheckResult::outcome);
    if (expect == result_.checks.end() || expect->outcome != Outcome::pass || judgement_.passed > 0 ||
        skipped + 1 < std::ssize(result_.checks))
      return;
    expect->outcome = Outcome::skip;
    if (expect->details.empty()) expect->details = {"this scene has no [[expect]]"};
  }

  void open_golden() {
    try {
      if (path_exists(file_.golden())) golden_.emplace(file_.golden());
    } catch (const Error& error) {
      damage_ = error;
    }
    matches_golden_ = golden_ && golden_->info().first_frame == 0;
  }

  void run_reference() {
    Simulation simulation(scene_);
    Rollback rollback(options_.rollback_seconds
                          ? std::max<FrameNumber>(std::llround(*options_.rollback_seconds * scene_->solver.rate), 1)
                          : options_.rollback_depth);
    EarlyRestores early(scene_->last_frame);
    const bool rolls_back = wants(Check::rollback) && !scene_->program;
    // A program may not do the same twice, so this run is kept for the report.
    std::optional<TraceWriter> recording;
    if (scene_->program)
      recording.emplace(SimulationSource(simulation).info(),
                        [file = &first_trace_.emplace()](std::string_view bytes) { file->write(bytes); });
    for (;; advance(simulation)) {
      hashes_.add(simulation.hash());
      restore_frames_.watch(simulation.number(), simulation.run().events);
      if (rolls_back) rollback.watch(simulation);
      // The second run's new process starts choosing afresh.
      if (ahead_ && simulation.number() == scene_->last_frame / 2) early = EarlyRestores(scene_->last_frame);
      if (ahead_ && early.wants(simulation.number(), simulation.run().events))
        early_frames_.push_back(simulation.number());
      if (recording) recording->add(simulation.describe_frame(simulation.number() == 0), {});
      if (matches_golden_ && golden_) {
        matches_golden_ = golden_->next()->hash == simulation.hash() &&
                          simulation.at_end() == (simulation.number() == golden_->end().last_frame);
      }
      if (simulation.at_end()) break;
    }
    last_frame_ = simulation.number();
    has_stopped_ = simulation.has_met_stop_condition();
    result_.digest = hex(digest_ = simulation.digest());
    judgement_ = simulation.judgement();
    for (Diagnostic& warning : simulation.warnings()) result_.diagnostics.push_back(std::move(warning));
    if (rolls_back) add(rollback.result(scene_));
    if (recording) recording->finish(simulation.summary());
  }

  // An expectation that failed before the run broke is the likelier cause, so it is reported first.
  void advance(Simulation& simulation) {
    try {
      simulation.advance();
    } catch (const Error&) {
      judgement_ = simulation.judgement();
      if (wants(Check::expect) && !judgement_.failures.empty()) check_expectations();
      throw;
    }
  }

  void check_expectations() {
    add({.check = Check::expect, .outcome = judgement_.failures.empty() ? Outcome::pass : Outcome::fail});
    if (judgement_.skipped > 0)
      result_.checks.back().details = {
          counted(judgement_.skipped, "expectation") +
          (has_stopped_ ? fmt::format(" skipped, as `stop_when` ended the run at frame {}", last_frame_)
                        : " skipped, as the run was cut short")};
    result_.diagnostics.insert(result_.diagnostics.end(), judgement_.failures.begin(), judgement_.failures.end());
  }

  void run_other_checks(unsigned checks) {
    if (has(checks, Check::expect)) check_expectations();
    if (first_trace_) {
      if (has(checks, Check::determinism)) add(check_program_again(scene_, first_trace_->path()));
      return;
    }
    const std::vector<FrameNumber> frames = restore_frames_.pick(last_frame_);
    const bool has_agreed = ahead_ && ahead_->wait().bytes == to_bytes(std::optional(digest_));
    ahead_.reset();
    for (const Check check : {Check::determinism, Check::continuation}) {
      if (has_agreed && has(checks, check)) add({.check = check});
    }
    // Otherwise the slower way, which finds where it differs.
    if (!has_agreed && (checks & second_run_checks) != 0) {
      std::vector<FrameNumber> restores;
      std::ranges::set_union(frames, early_frames_, std::back_inserter(restores));
      for (CheckResult& check :
           check_second_run(*options_.replayer, checks,
                            {.sources = scene_->sources, .hashes = hashes_.descriptor(), .restores = restores}))
        add(std::move(check));
    }
    if (has(checks, Check::cold_restore)) add(check_cold_restore(scene_, frames));
    if (has(checks, Check::order)) add(check_order(scene_, options_.read_level));
  }

  void check_golden() {
    CheckResult check{.check = Check::golden};
    if (!golden_) {
      check.outcome = Outcome::fail;
      check.details = {
          damage_ ? "the golden can't be read"
                  : fmt::format("there is no golden {} yet; `restep test --update` records it", file_.golden())};
      if (!options_.moved_from.empty())
        check.details = {
            fmt::format("this scene was moved or renamed, and its golden is still {}; `restep test --update` moves it",
                        options_.moved_from)};
    } else if (!matches_golden_ || golden_->info().sources != scene_->sources) {
      const auto draw = [&](FrameSource& expected, FrameSource& actual, const Comparison& comparison) {
        keeping_verdict(false, [&] { options_.draw(expected, actual, comparison); });
      };
      check = compare_with_golden(file_, scene_, matches_golden_, options_.read_level,
                                  options_.update || !options_.draw ? DrawDifference() : draw);
    }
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
    // A candidate that an earlier run left is out of date, whatever happens now.
    if (options_.may_record && (options_.update || !options_.candidate.empty())) remove_file(file_.candidate());
    if (check.outcome == Outcome::fail) {
      record(check);
    } else if (const std::optional<Diagnostic> problem = check_summary(file_.golden())) {
      options_.update ? write_summary(file_.golden())
                      : add_error(Error(problem->warning ? Exit::ok : Exit::bad_input, {*problem}));
    }
  }

  void record(CheckResult& check) {
    if (!options_.may_record || !options_.moved_from.empty() ||
        (!options_.update && options_.candidate.empty() && options_.collected.empty()))
      return;
    std::string objection = is_sound() ? "" : "the run fails another check";
    if (objection.empty() && options_.update && !options_.force)
      objection = platform_objection(file_.golden(), this_platform());
    if (!objection.empty()) return check.details.push_back(labelled("not recorded", objection));
    const std::string bytes = record_golden(scene_);
    if (!options_.collected.empty()) write_file(options_.collected, bytes);
    if (options_.update) {
      install_golden(file_.golden(), bytes);
      result_.recorded = true;
      check = {.check = Check::golden,
               .details = {check.difference ? check.details[0] : "new golden " + file_.golden()}};
    } else if (!options_.candidate.empty()) {
      write_file(options_.candidate, bytes);
      result_.pending = true;
    }
  }

  // A golden is held to the default checks, even those that this run wasn't asked for.
  bool is_sound() {
    const unsigned unasked = CheckChoice().for_scene(*scene_) & default_checks & ~checks_;
    const SceneResult before = result_;
    if (result_.exit == Exit::ok) run_other_checks(unasked);
    const bool sound = result_.exit == Exit::ok;
    if (sound || !options_.update) result_ = before;
    return sound;
  }

  const SceneFile& file_;
  const CheckOptions& options_;
  unsigned checks_ = options_.checks.likely();
  SceneResult result_;
  ScenePtr scene_;
  std::optional<TraceReader> golden_;
  std::optional<Error> damage_;
  bool matches_golden_ = false;
  FrameNumber last_frame_ = 0;
  bool has_stopped_ = false;
  std::uint64_t digest_ = 0;
  std::optional<BackgroundJob> ahead_;     // The second run, on another core.
  std::vector<FrameNumber> early_frames_;  // Where that one restores.
  HashLog hashes_;
  std::optional<ScratchFile> first_trace_;  // Of a program.
  RestoreFrames restore_frames_;
  ExpectationResults judgement_;
};

}  // namespace

CheckChoice CheckChoice::parse(const Strings& names, const Location& at) {
  CheckChoice choice{.has_default = names.empty()};
  for (const std::string& name : names.empty() ? Strings() : split(join(names, ","), ',')) {
    const std::optional<Check> check = from_word<Check>(replace_all(name, "_", "-"));
    if (!check && name != "all" && name != "default") {
      refuse(at, "there is no check `{}`; there are {}, and `default` or `all`{}", name, join(words<Check>(), ", "),
             did_you_mean(name, words<Check>()));
    }
    choice.named |= check ? bits(*check) : name == "all" ? bits(Check::explore) - 1 : 0;
    choice.has_default = choice.has_default || name == "default";
    choice.has_all = choice.has_all || name == "all";
  }
  return choice;
}

unsigned CheckChoice::for_scene(const Scene& scene) const {
  const CheckChoice own = parse(scene.test.checks, scene.test.checks_at);
  const unsigned explores = scene.explore ? bits(Check::explore) : 0;
  const unsigned usual = own.likely() | (own.has_default || own.has_all ? explores : 0);
  return named | (has_default ? usual : 0) | (has_all ? explores : 0);
}

SceneResult check_scene(const SceneFile& file, const CheckOptions& options) {
  return SceneChecker(file, options).run();
}

}  // namespace restep
