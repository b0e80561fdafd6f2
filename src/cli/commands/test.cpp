
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/io/process_pool.hpp"
#include "check/replay.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/suite_reports.hpp"
#include "cli/terminal.hpp"
#include "importers/level.hpp"
#include "workflow/suite.hpp"

namespace restep {

namespace {

struct TestArguments {
  SuiteRequest request;
  std::optional<std::int64_t> jobs;
  std::string shard;
  bool list = false;
  SuiteReports reports;
};

Exit test(TestArguments& given) {
  SuiteRequest& request = given.request;
  request.processes = process_count(given.jobs);
  request.shard = parse_shard(given.shard);
  request.keeps_candidates = !environment_says("CI");
  request.needs_identity = !given.reports.json.empty();
  request.reports = given.reports.paths();
  Suite suite(request, terminal_observer("scenes"));
  if (given.list) {
    for (const SceneFile& file : suite.scenes()) print(file.path + "\n");
    return Exit::ok;
  }
  const SuiteResult& result = suite.run([&](const SceneResult& scene) { given.reports.print_scene(scene); });
  given.reports.finish(result);
  return result.exit();
}

}  // namespace

Command test_command() {
  const auto given = std::make_shared<TestArguments>();
  const Options own{
      scene_paths_option(given->request.paths),
      {.names = "--check",
       .value = "LIST",
       .slot = &given->request.checks,
       .help = "Of expect, golden, determinism, continuation (together: default), rollback, cold-restore and order; or "
               "all"},
      {.names = "--update", .slot = &given->request.update, .help = "Record the goldens that are missing or differ"},
      force_option(given->request.force),
      golden_option(given->request.golden),
      set_option(given->request.overrides),
      inputs_option(given->request.overrides),
      {.names = "--filter",
       .value = "GLOB",
       .slot = &given->request.filters,
       .help = "Only scenes whose path or name matches"},
      {.names = "--tag", .value = "TAG", .slot = &given->request.tags, .help = "Only scenes with this tag"},
      jobs_option(given->jobs),
      shard_option(given->shard),
      {.names = "--timeout",
       .value = "SECONDS",
       .slot = &given->request.timeout,
       .help = "For each scene (default: 300)",
       .low = 0.001},
      {.names = "--rollback-depth",
       .value = "N",
       .slot = &given->request.rollback_depth,
       .help = "Frames that the rollback check goes back (default: 2)",
       .low = 1,
       .high = 10'000},
      {.names = "--fail-fast", .slot = &given->request.fail_fast, .help = "Stop at the first scene that fails"},
      {.names = "--list", .slot = &given->list, .help = "Only list the scenes that would run"},
      {.names = "--html",
       .value = "DIR",
       .slot = &given->request.html,
       .help = "Write a page for each mismatch, and an index of the failures"},
      {.names = "--actual",
       .value = "DIR",
       .slot = &given->request.actual,
       .help = "Collect the new goldens there, for `restep accept --from`"},
  };
  return {.name = "test",
          .summary = "Check scenes against their expectations, their goldens and themselves",
          .example = "restep test scenes --check default,rollback --junit report.xml",
          .options = own + given->reports.options(),
          .run = [given] { return test(*given); }};
}

Command replay_server_command() {
  const auto job = std::make_shared<std::string>();
  return {.name = replay_command, .options = {{.names = "JOB", .slot = job.get(), .required = true}}, .run = [job] {
            report_aborts_to_parent();
            print(serve_replay(*job, read_level));
            return Exit::ok;
          }};
}

}  // namespace restep
