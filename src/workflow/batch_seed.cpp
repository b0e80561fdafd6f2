#include "workflow/batch_seed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "importers/level.hpp"
#include "run/session_source.hpp"
#include "scene/load/load.hpp"

namespace restep {

namespace {

void set_outcome(SeedResult& result, Exit exit, const Diagnostic& reason) {
  result.exit = exit;
  result.row.status = exit == Exit::failed ? SeedStatus::fail : SeedStatus::error;
  const std::string line = reason.path.empty() ? reason.message : split(to_text(reason), '\n').front();
  // An expectation that failed before the run broke stays first, as the likelier cause.
  result.row.message += (result.row.message.empty() ? "" : "; then ") + replace_all(line, "\n", " ");
  // A row can't tell exit 2 from exit 3, so a seed whose input was refused doesn't count as done, and is run again.
  if (exit == Exit::bad_input) result.row.digest.clear();
}

void set_error(SeedResult& result, const Error& error) {
  const Diagnostic& reason = error.diagnostics.front();
  set_outcome(result, error.exit, reason);
  result.error_kind = fmt::format("{}:{}: {}", reason.path, reason.line, error.kind);
}

Strings param_texts(const Scene& scene) {
  Strings texts;
  for (const auto& param : scene.params) texts.push_back(shortest(param.second));
  for (const auto& list : scene.list_params) {
    for (const double value : list.second) texts.push_back(shortest(value));
  }
  return texts;
}

// Returns why it broke, if it did.
std::optional<Error> run_to_end(Session& simulation) {
  try {
    while (!simulation.at_end()) simulation.advance();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

}  // namespace

SeedRunner::SeedRunner(const BatchRequest& given, const BatchPlan& plan) : given_(given), plan_(plan) {
  if (!plan.has_log_for_each_seed() && std::ranges::count(plan.varied_keys(), "inputs") == 0)
    document_ = read_document(given.scene, read_level, given.overrides);
  if (given.controller.command.empty()) return;
  // So that a stall is told as the controller's, with its line, before the seed's own time is up.
  ControllerOptions options = given.controller;
  if (given.timeout && !options.answer_timeout)
    options.answer_timeout = std::min(default_answer_timeout, *given.timeout / 2);
  controller_.emplace(options);
}

ScenePtr SeedRunner::compile_scene(const BatchRun& run) const {
  const Strings overrides = plan_.overrides_of(run);
  return document_ ? compile(*document_, overrides) : load_scene(given_.scene, overrides, read_level);
}

void SeedRunner::play(const ScenePtr& scene, SeedResult& result) {
  if (controller_) controller_->begin_run(*scene);
  Session session(scene, {.inputs = controller_ ? &*controller_ : nullptr});
  std::optional<Error> failure;
  if (OutputOptions own = plan_.outputs_of(result.run); own.paths().empty()) {
    failure = run_to_end(session);
  } else {
    SeedTables tables{
        .seed = result.run.seed, .varied = plan_.varied_keys(), .settings = plan_.varied_values(result.run.variant)};
    for (const std::string& path : plan_.shared_tables()) tables.rows[path];
    own.seed_tables = &tables;
    SessionSource source(session, own.contacts);
    result.outputs_failed = true;  // If this throws.
    copy_frames(source, *open_outputs(own, source.info()));
    result.outputs_failed = false;
    result.row.file = own.paths().front();
    result.tables = std::move(tables.rows);
    failure = source.failure;
  }
  result.row.digest = hex(session.summary().digest);
  result.row.frames = std::to_string(session.summary().last_frame);
  for (const double value : session.view().probes.values())
    result.row.finals.push_back(std::isnan(value) || failure ? "" : shortest(value));
  const ExpectationResults judgement = session.judgement();
  for (const Failure& failed : judgement.failures) {
    if (result.row.failed.empty() || result.row.failed.back() != failed.name) result.row.failed.push_back(failed.name);
  }
  result.row.skipped = judgement.skipped;
  if (!judgement.failures.empty()) set_outcome(result, Exit::failed, judgement.failures.front().diagnostic);
  if (judgement.ending == RunEnding::frames_option && !judgement.skipped.empty() &&
      std::ranges::count(plan_.varied_keys(), "frames") != 0)
    set_outcome(result, Exit::failed, error_at({}, "its `frames` is too short to judge every expectation"));
  if (failure) set_error(result, *failure);
  ensure(result.exit != Exit::ok || !judgement.verdict().failed(), "a seed that failed is listed as ok");
  if (controller_) controller_->end_run(session, failure);
}

SeedResult SeedRunner::run(const BatchRun& run) {
  SeedResult result{.run = run, .row = {.status = SeedStatus::ok, .skipped = Strings()}, .exit = Exit::ok};
  try {
    const ScenePtr scene = compile_scene(run);
    result.row.params = param_texts(*scene);
    play(scene, result);
  } catch (const Error& error) {
    set_error(result, error);
  }
  return result;
}

}  // namespace restep
