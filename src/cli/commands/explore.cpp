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
  bool random_play = false;
};

Node exploration_node(const Exploration& found) {
  Node failures = Node::list();
  for (const Route& route : found.failures) {
    failures.items.push_back(Node::table({{"frame", route.frame},
                                          {"x", route.place.x},
                                          {"y", route.place.y},
                                          {"message", route.failure.message},
                                          {"file", route.failure.path},
                                          {"line", route.failure.line}}));
  }
  return Node::table({{"goal_reached", found.has_goal ? Node(found.to_goal.has_value()) : Node()},
                      {"goal_frame", found.to_goal ? Node(found.to_goal->frame) : Node()},
                      {"failures", failures},
                      {"frames", found.frames},
                      {"states", found.states}});
}

Exit run_explore(ExploreArguments& given) {
  if (given.budget) given.overrides.push_back(fmt::format("explore.budget={}", *given.budget));
  const ScenePtr scene = open_scene(given.scene, given.overrides);
  check_explore_outputs(given.outputs, given.json, *scene);
  const DeferredInterrupts interrupts;
  const Exploration found = explore(scene, {.processes = process_count(given.jobs),
                                            .is_random_play = given.random_play,
                                            .progress = terminal_observer("frames").progress});
  for (const std::string& path : given.outputs) write_explore_output(path, found, scene);
  if (!given.json.empty()) write_file(given.json, to_json(exploration_node(found)));
  const std::string verdict = found.passes() ? paint("PASS", Color::green) : paint("FAIL", Color::red);
  (given.json == "-" || std::ranges::count(given.outputs, "-") != 0 ? print_stderr : print)(
      fmt::format("{} {}\n  {}\n", verdict, given.scene, join(describe(found), "\n  ")));
  return found.passes() ? Exit::ok : Exit::failed;
}

}  // namespace

Command explore_command() {
  const auto given = std::make_shared<ExploreArguments>();
  return {.name = "explore",
          .summary = "Search a scene's inputs for a failure, and for a way to its goal",
          .example = "restep explore level.toml -o found.toml -o map.html",
          .options = {{.names = "SCENE", .slot = &given->scene, .help = "A scene that has inputs", .required = true},
                      {.names = "-o,--output",
                       .value = "FILE",
                       .slot = &given->outputs,
                       .help = "Write the way found as a log (.csv) or a scene (.toml), or a map (.html, .svg)"},
                      {.names = "--budget",
                       .value = "N",
                       .slot = &given->budget,
                       .help = "Frames to simulate in all (default: 2000000)",
                       .low = 1,
                       .high = 1e12},
                      set_option(given->overrides),
                      jobs_option(given->jobs),
                      {.names = "--random-play",
                       .slot = &given->random_play,
                       .help = "Start every try at frame 0, to see what the search gains"},
                      {.names = "--json",
                       .value = "FILE",
                       .slot = &given->json,
                       .help = "Write the result as JSON; - is standard output"}},
          .run = [given] { return run_explore(*given); }};
}

}  // namespace restep
