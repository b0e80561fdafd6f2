#include "measure/bench.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/io/files.hpp"
#include "base/json.hpp"
#include "check/scene_files.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/shared_options.hpp"
#include "importers/level.hpp"
#include "report/measure/measurement_json.hpp"
#include "scene/load/overrides.hpp"

namespace restep {

namespace {

constexpr std::int64_t usual_bench_runs = 10;

struct BenchArguments {
  Strings paths;
  Strings overrides;
  std::optional<std::int64_t> runs;
  std::int64_t warmup = 1;
  std::string baseline;
  std::optional<double> max_regression;
  std::optional<double> timeout;
  MeasurementReports reports;
};

BenchPlan plan_bench(const BenchArguments& given) {
  for (const std::string& setting : given.overrides) split_setting(setting, "--set");
  if (given.max_regression && given.baseline.empty()) refuse("--max-regression needs --baseline FILE");
  BenchPlan plan{.scenes = find_scenes(given.paths),
                 .overrides = given.overrides,
                 .runs = given.runs.value_or(usual_bench_runs),
                 .warmup = given.warmup,
                 .max_regression = given.max_regression.value_or(10) / 100};
  if (!given.baseline.empty()) plan.baseline = bench_from(parse_json(read_text_file(given.baseline)));
  return plan;
}

// With what they include.
Strings files_read_by(const BenchPlan& plan) {
  Strings files = plan.scenes;
  for (const std::string& path : plan.scenes) {
    try {
      const ScenePtr scene = load_scene(path, plan.overrides, read_level);
      files.insert(files.end(), scene->paths.begin(), scene->paths.end());
    } catch (const Error&) {
      continue;  // Its own row will say why.
    }
  }
  return files;
}

Exit bench(const BenchArguments& given) {
  const BenchPlan plan = plan_bench(given);
  Strings inputs = files_read_by(plan);
  if (plan.baseline) inputs.push_back(given.baseline);
  check_outputs(given.reports.paths(), inputs);
  Progress progress(plan.run_count(), "runs");
  return given.reports.finish(run_bench(plan, runner_for(progress, given.timeout)));
}

}  // namespace

Command bench_command() {
  const auto given = std::make_shared<BenchArguments>();
  const Options own{
      scene_paths_option(given->paths),
      set_option(given->overrides),
      inputs_option(given->overrides),
      runs_option(given->runs, usual_bench_runs),
      {.names = "--warmup",
       .value = "N",
       .slot = &given->warmup,
       .help = "Runs of each that aren't counted (default: 1)",
       .high = 100'000},
      {.names = "--baseline", .value = "FILE", .slot = &given->baseline, .help = "Compare with an earlier --json"},
      {.names = "--max-regression",
       .value = "PERCENT",
       .slot = &given->max_regression,
       .help = "Fail if a scene is slower by more than this, and than the noise (default: 10)"},
      timeout_option(given->timeout, "run"),
  };
  return {.name = "bench",
          .summary = "Time scenes, and compare them with a baseline",
          .example = "restep bench scenes --baseline before.json --max-regression 10",
          .options = own + given->reports.options(),
          .run = [given] { return bench(*given); }};
}

}  // namespace restep
