#include <memory>
#include <string>

#include "cli/commands.hpp"
#include "cli/play.hpp"

namespace restep {

Command run_command() {
  struct Arguments {
    std::string scene;
    Strings overrides;
    PlayOptions play;
  };
  const auto given = std::make_shared<Arguments>();
  return {.name = "run",
          .summary = "Run a scene, judge its expectations, and write its trajectories",
          .example = "restep run scenes/stack.toml --set solver.substeps=4 -o stack.csv -o stack.html",
          .options = Options{{.names = "SCENE", .slot = &given->scene, .help = "A scene file", .required = true},
                             set_option(given->overrides),
                             inputs_option(given->overrides)} +
                     play_options(given->play),
          .run =
              [given] {
                if (!given->play.frames.empty()) given->overrides.push_back("frames=" + given->play.frames);
                Session simulation(open_scene(given->scene, given->overrides));
                return play(simulation, given->play, simulation.scene()->paths);
              },
          .starts_programs = true};
}

}  // namespace restep
