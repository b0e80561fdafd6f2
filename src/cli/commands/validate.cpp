#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>
#include <string>

#include "check/scene_files.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "importers/level.hpp"
#include "run/session.hpp"

namespace restep {

namespace {

// Loads the first case that has each value of `[test] vary`.
void check_cases(const std::string& path) {
  std::set<std::string> seen;
  for (const SceneFile& test : find_tests({path}, "")) {
    const std::size_t before = seen.size();
    seen.insert(test.settings.begin(), test.settings.end());
    if (seen.size() > before) load_case(test, {}, read_level);
  }
}

Exit validate(const Strings& paths) {
  const Strings scenes = find_scenes(paths);
  Exit exit = Exit::ok;
  std::size_t valid = 0;
  for (const std::string& path : scenes) {
    try {
      const ScenePtr scene = open_scene(path, {});
      if (can(*scene, Ability::rerun)) Session{scene};  // Some mistakes show only as the world is built.
      check_cases(path);
      ++valid;
    } catch (const Error& error) {
      print_diagnostics(error.diagnostics);
      exit = std::max(exit, error.exit);
    }
  }
  print(fmt::format("{} of {} valid\n", valid, counted(scenes.size(), "scene")));
  return exit;
}

}  // namespace

Command validate_command() {
  const auto paths = std::make_shared<Strings>();
  return {.name = "validate",
          .summary = "Find the mistakes in scenes without stepping them",
          .example = "restep validate scenes",
          .options = {scene_paths_option(*paths)},
          .run = [paths] { return validate(*paths); }};
}

}  // namespace restep
