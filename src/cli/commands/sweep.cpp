#include "measure/sweep.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/io/files.hpp"
#include "check/scene_files.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/shared_options.hpp"
#include "importers/level.hpp"

namespace restep {

namespace {

struct SweepArguments {
  Strings paths;
  SweepRequest request;
  std::optional<std::int64_t> jobs;
  std::string shard;
  std::optional<double> timeout;
  MeasurementReports reports;
};

Exit sweep_settings(const SweepArguments& given) {
  SweepRequest request = given.request;
  request.scenes = find_scenes(given.paths);
  request.writes_files = !std::ranges::all_of(given.reports.paths(), &std::string::empty);
  request.shard = parse_shard(given.shard);
  const SweepPlan plan = plan_sweep(request, read_level);
  check_outputs(given.reports.paths(), plan.inputs);
  Progress progress(plan.run_count(), "runs");
  return given.reports.finish(run_sweep(plan, process_count(given.jobs), runner_for(progress, given.timeout)));
}

}  // namespace

Command sweep_command() {
  const auto given = std::make_shared<SweepArguments>();
  SweepRequest& request = given->request;
  const Options own{
      scene_paths_option(given->paths),
      {.names = "--vary",
       .value = "KEY=VALUES",
       .slot = &request.variations,
       .help = "Try each of V1,V2,... or LOW..HIGH[:STEP], for any key that --set takes",
       .required = true},
      {.names = "--require",
       .value = "EXPRESSION",
       .slot = &request.requirements,
       .help = "What the recommended row must meet, as in 'max_joint_error < 0.01'"},
      {.names = "--minimize",
       .value = "EXPRESSION",
       .slot = &request.minimize,
       .help = "Recommend the row with the least of this, as in 'abs(height - 2)' (default: the cost)"},
      {.names = "--maximize", .value = "EXPRESSION", .slot = &request.maximize, .help = "Or the row with the most"},
      {.names = "--reference",
       .value = "KEY=VALUE",
       .slot = &request.reference,
       .help = "Settings of the run that positions are compared with (default: solver.substeps=32)"},
      {.names = "--from", .value = "TIME", .slot = &request.from, .help = "Count errors only from then on, as in 1s"},
      set_option(request.overrides),
      inputs_option(request.overrides),
      runs_option(request.runs, usual_sweep_runs),
      jobs_option(given->jobs),
      shard_option(given->shard),
      timeout_option(given->timeout, "run"),
  };
  return {
      .name = "sweep",
      .summary = "Measure cost and accuracy over settings, and recommend the best that pass",
      .example = "restep sweep scenes/bridge.toml --vary solver.substeps=1,2,4,8 --require 'max_joint_error < 0.01'",
      .options = own + given->reports.options(),
      .run = [given] { return sweep_settings(*given); }};
}

}  // namespace restep
