#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "cli/commands.hpp"
#include "cli/play.hpp"

namespace restep {

namespace {

struct RunArguments {
  std::string scene;
  Strings overrides;
  PlayOptions play;
  ControllerOptions controller;
};

Exit run_scene(RunArguments& given) {
  if (!given.play.frames.empty()) given.overrides.push_back("frames=" + given.play.frames);
  const ScenePtr scene = open_scene(given.scene, given.overrides);
  check_controller(given.controller, *scene, given.overrides);
  given.play.is_output_taken = given.controller.command == "-";
  if (given.play.is_output_taken && (given.play.json == "-" || given.play.snapshot == "-" ||
                                     std::ranges::count(given.play.outputs.paths(), "-") != 0))
    refuse("`--controller -` has standard output, so no other output may be `-`");
  std::optional<Controller> own;
  Controller* controller = given.controller.command.empty() ? nullptr : &own.emplace(given.controller);
  if (controller != nullptr) controller->begin_run(*scene);
  Session session(scene, {.inputs = controller});
  return play(session, given.play, scene->paths, controller);
}

}  // namespace

Command run_command() {
  const auto given = std::make_shared<RunArguments>();
  return {.name = "run",
          .summary = "Run a scene, judge its expectations, and write its trajectories",
          .example = "restep run scenes/stack.toml --set solver.substeps=4 -o stack.csv -o stack.html",
          .options = Options{{.names = "SCENE", .slot = &given->scene, .help = "A scene file", .required = true},
                             set_option(given->overrides),
                             inputs_option(given->overrides)} +
                     play_options(given->play) + controller_options(given->controller),
          .run = [given] { return run_scene(*given); },
          .starts_programs = true};
}

}  // namespace restep
