#include "workflow/explore.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/io/output_file.hpp"
#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "explore/search.hpp"
#include "process/interrupts.hpp"

namespace restep {

namespace {

struct ExploreArguments {
  std::string scene;
  Strings overrides;
  Strings outputs;
  std::optional<std::int64_t> budget;
  std::optional<std::int64_t> jobs;
  std::string json;
};

Exit run_explore(ExploreArguments& given) {
  if (given.budget) given.overrides.push_back(fmt::format("explore.budget={}", *given.budget));
  const ScenePtr scene = open_scene(given.scene, given.overrides);
  check_explore_outputs(given.outputs, given.json, *scene);
  const DeferredInterrupts interrupts;
  const Exploration found =
      explore(scene, {.processes = process_count(given.jobs), .progress = terminal_observer("frames").progress});
  for (const std::string& path : given.outputs) write_explore_output(path, found, scene);
  if (!given.json.empty()) write_file(given.json, to_json(exploration_node(found, *scene)));
  for (const Diagnostic& warning : found.warnings) print_stderr(to_text(warning));
  const std::string verdict = found.verdict.passed() ? paint("PASS", Color::green) : paint("FAIL", Color::red);
  (given.json == "-" || std::ranges::count(given.outputs, "-") != 0 ? print_stderr : print)(
      fmt::format("{} {}\n  {}\n", verdict, given.scene, join(describe(found), "\n  ")));
  return found.verdict.passed() ? Exit::ok : Exit::failed;
}

}  // namespace

Command explore_command() {
  const auto given = std::make_shared<ExploreArguments>();
  return {.name = "explore",
          .summary = "Search a scene's inputs for failures, soft locks and ways to its goals",
          .example = "restep explore level.toml -o found.toml -o map.html",
          .options = {{.names = "SCENE", .slot = &given->scene, .help = "A scene that has inputs", .required = true},
                      {.names = "-o,--output",
                       .value = "FILE",
                       .slot = &given->outputs,
                       .help = "Write the way found as a log (.csv) or a scene (.toml), or a map (.html, .svg, .png)"},
                      {.names = "--budget",
                       .value = "N",
                       .slot = &given->budget,
                       .help = "Frames to simulate in all (default: 2000000)",
                       .low = 1,
                       .high = 1e12},
                      set_option(given->overrides),
                      jobs_option(given->jobs),
                      {.names = "--json",
                       .value = "FILE",
                       .slot = &given->json,
                       .help = "Write the result as JSON; - is standard output"}},
          .run = [given] { return run_explore(*given); }};
}

}  // namespace restep
