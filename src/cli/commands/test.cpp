
#include <fmt/format.h>
#include <unistd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "check/replay.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/suite_reports.hpp"
#include "cli/terminal.hpp"
#include "importers/level.hpp"
#include "program/process.hpp"
#include "workflow/suite.hpp"
#include "workflow/watch.hpp"

namespace restep {

namespace {

struct TestArguments {
  SuiteRequest request;
  std::optional<std::int64_t> jobs;
  std::string shard;
  bool list = false;
  bool watch = false;
  SuiteReports reports;
};

Exit test(TestArguments& given) {
  SuiteRequest& request = given.request;
  request.processes = process_count(given.jobs);
  request.shard = parse_shard(given.shard);
  request.keeps_candidates = !environment_says("CI");
  request.needs_identity = !given.reports.json.empty();
  request.reports = given.reports.paths();
  request.allows_programs = are_programs_allowed();
  Observer observer = terminal_observer("scenes");
  observer.say = [&](const std::string& line) { given.reports.say(line + "\n"); };
  Suite suite(request, observer);
  if (given.watch) {
    if (given.list || request.prune || request.only_failed || request.fail_fast || request.shard.count > 1 ||
        !request.html.empty())
      refuse("--watch doesn't go with --list, --prune, --failed, --fail-fast, --shard or --html");
    watch_suite(request, observer, [&](const SuiteResult& all, std::size_t rerun) {
      SuiteReports screen = given.reports;
      screen.quiet = true;
      if (isatty(STDOUT_FILENO) != 0) print("\x1b[H\x1b[2J");
      for (const SceneResult& scene : all.scenes) screen.print_scene(scene);
      screen.finish(all);
      screen.say(fmt::format("{} just ran; watching for changes, until Ctrl-C\n", counted(rerun, "scene")));
    });
  }
  if (given.list) {
    for (const SceneFile& file : suite.scenes()) print(file.name() + "\n");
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
       .help = "Of expect, golden, determinism, continuation (together: default), rollback, cold-restore, order and "
               "explore; or all"},
      {.names = "--watch",
       .slot = &given->watch,
       .help = "Keep running, and test each scene again when its files change"},
      {.names = "--failed", .slot = &given->request.only_failed, .help = "Only what failed last time"},
      {.names = "-q,--quiet",
       .slot = &given->reports.quiet,
       .help = "Print only what failed or was left out, and the totals"},
      {.names = "--durations",
       .value = "N",
       .slot = &given->reports.durations,
       .help = "List the N slowest scenes",
       .low = 1},
      {.names = "--prune",
       .slot = &given->request.prune,
       .help = "Delete the goldens that have no scene, and list them"},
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
      timeout_option(given->request.timeout, "scene"),
      {.names = "--rollback-depth",
       .value = "N",
       .slot = &given->request.rollback_depth,
       .help = "Frames that the rollback check goes back (default: 2)",
       .low = 1,
       .high = 10'000,
       .seconds = &given->request.rollback_seconds},
      {.names = "--fail-fast", .slot = &given->request.fail_fast, .help = "Stop at the first scene that fails"},
      {.names = "--list", .slot = &given->list, .help = "Only list the scenes that would run"},
      {.names = "--html",
       .value = "DIR",
       .slot = &given->request.html,
       .help = "Write a page for each failure, and an index of them"},
      {.names = "--actual",
       .value = "DIR",
       .slot = &given->request.actual,
       .help = "Collect the new goldens there, for `restep accept --from`"},
  };
  return {.name = "test",
          .summary = "Check scenes against their expectations, their goldens and themselves",
          .example = "restep test scenes --check default,rollback --junit report.xml",
          .options = own + given->reports.options(),
          .run = [given] { return test(*given); },
          .starts_programs = true};
}

Command replay_server_command() {
  return {.name = replay_command, .run = [] {
            serve_replays(read_level);
            return Exit::ok;
          }};
}

}  // namespace restep
