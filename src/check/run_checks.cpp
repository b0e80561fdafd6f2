#include "check/run_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/toml.hpp"
#include "check/hash_log.hpp"
#include "check/program_checks.hpp"
#include "check/reload_check.hpp"
#include "explore/search.hpp"
#include "results/explanation.hpp"
#include "run/session_source.hpp"
#include "scene/load/load.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

constexpr unsigned second_run_checks = bits(Check::determinism, Check::continuation);

RunChecks::RunChecks(ScenePtr scene, std::string path, const CheckOptions& options, unsigned wanted)
    : scene_(std::move(scene)), path_(std::move(path)), options_(options) {
  if (!can(*scene_, Ability::save)) return;
  if (has(wanted, Check::rollback)) rollback_.emplace(rollback_depth());
  if (options.may_overlap && (wanted & second_run_checks) != 0)
    second_run_.emplace(*options.replayer, *scene_, wanted).start_early();
}

FrameNumber RunChecks::rollback_depth() const {
  constexpr FrameNumber usual_depth = 2;
  const TestCall& call = options_.call;
  if (!call.rollback_seconds) return call.rollback_depth.value_or(usual_depth);
  return std::max<FrameNumber>(std::llround(*call.rollback_seconds * scene_->solver.rate), 1);
}

void RunChecks::run_first(const std::function<void(const Session&)>& watch) {
  Session simulation(scene_, {.program = {.harness = {.notes = &game_}, .has_failed = &has_failed_}});
  HashLog hashes(hashes_.descriptor());
  std::optional<TraceWriter> recording;
  if (!can(*scene_, Ability::rerun))
    recording.emplace(SessionSource(simulation).info(),
                      [file = &first_trace_.emplace()](std::string_view bytes) { file->write(bytes); });
  try {
    for (;; simulation.advance()) {
      hashes.add(simulation.hash());
      if (rollback_) rollback_->watch(simulation);
      if (recording) recording->add(simulation.describe_frame(simulation.number() == 0), {});
      watch(simulation);
      if (simulation.at_end()) break;
    }
  } catch (const Error&) {
    expectations_ = simulation.judgement();
    if (recording) recording->finish(simulation.summary());
    throw;
  }
  hashes.flush();
  if (recording) recording->finish(simulation.summary());
  digest_ = simulation.digest();
  expectations_ = simulation.judgement();
  warnings_ = simulation.warnings();
}

std::vector<CheckResult> RunChecks::run(unsigned checks) {
  ensure(expectations_.ending != RunEnding::unfinished, "checks were made of a run that didn't end");
  std::vector<CheckResult> results;
  if (first_trace_) {
    results = check_program(checks);
  } else {
    if ((checks & second_run_checks) != 0) {
      if (!second_run_) second_run_.emplace(*options_.replayer, *scene_, checks);
      results = second_run_->compare_with(hashes_.descriptor(), expectations_.last_frame);
      second_run_.reset();
    }
    if (has(checks, Check::rollback)) results.push_back(check_rollback());
    if (has(checks, Check::cold_restore)) results.push_back(check_cold_restore(scene_));
    if (has(checks, Check::order)) results.push_back(check_order(scene_, options_.read_level));
  }
  if (has(checks, Check::expect)) results.push_back({.check = Check::expect, .verdict = expectations_.verdict()});
  if (has(checks, Check::explore)) results.push_back(check_exploration());
  return results;
}

CheckResult RunChecks::check_rollback() {
  if (!rollback_) {
    rollback_.emplace(rollback_depth());
    for (Session simulation(scene_);; simulation.advance()) {
      rollback_->watch(simulation);
      if (simulation.at_end()) break;
    }
  }
  return rollback_->result(scene_);
}

CheckResult RunChecks::check_exploration() {
  if (!scene_->explore) return {.check = Check::explore, .verdict = Verdict::skip("this scene has no [explore]")};
  const Exploration found = explore(scene_, {.shortens = false});
  warnings_.insert(warnings_.end(), found.warnings.begin(), found.warnings.end());
  if (found.verdict.passed()) return {.check = Check::explore, .verdict = found.verdict};
  Strings details = describe(found);
  details.push_back(labelled("see it", suggest(Suggestion::explore, options_.call, {path_}) + " -o map.html"));
  return {.check = Check::explore, .verdict = found.verdict, .details = std::move(details)};
}

ScenePtr RunChecks::scene_with_all_probes() const {
  Node names = Node::list();
  for (const std::string& name : game_.probes_set) {
    const auto place = scene_->probe_places.find(name);
    if (place == scene_->probe_places.end() || scene_->probes[place->second].role == ProbeRole::variable)
      names.items.emplace_back(name);
  }
  if (names.items.empty()) return scene_;
  Strings overrides = options_.call.overrides;
  overrides.push_back("program.probes=" + toml_value(names));
  return load_scene(path_, overrides, options_.read_level);
}

std::vector<CheckResult> RunChecks::check_program(unsigned checks) const {
  std::vector<CheckResult> results;
  if (has(checks, Check::determinism)) {
    CheckResult& again = results.emplace_back(check_program_again(scene_, first_trace_->path()));
    if (again.verdict.failed() && !game_.wrote.empty())
      again.details.push_back(labelled("likely cause", game_.blame_files()));
  }
  if (has(checks, Check::continuation) && game_.asks_to_reload)
    results.push_back(check_reloads(scene_with_all_probes(), expectations_.last_frame));
  for (const Check check : {Check::rollback, Check::cold_restore, Check::order}) {
    if (has(checks, check))
      results.push_back({.check = check, .verdict = Verdict::skip("skipped, since it can't be done to a program")});
  }
  return results;
}

}  // namespace restep
