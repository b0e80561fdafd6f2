#include <memory>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/manual_page.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "scene/describe/reference_page.hpp"

namespace restep {

namespace {

std::string generated(const std::string& what) {
  if (what == "reference") return scene_reference();
  std::vector<Command> commands = all_commands();
  std::erase_if(commands, [](const Command& command) { return command.summary.empty(); });
  std::string color;
  bool allows_programs = false;
  for (Command& command : commands) {
    command.options = command.options + common_options(command, color, allows_programs);
    std::erase_if(command.options, [](const Option& option) { return option.help.empty(); });
  }
  if (what == "man") return manual_page(commands);
  if (what == "bash") return bash_completion(commands);
  if (what == "zsh") return zsh_completion(commands);
  refuse("`restep generate` makes reference, man, bash or zsh, not `{}`", what);
}

}  // namespace

// Hidden: it is for the build and the docs.
Command generate_command() {
  const auto what = std::make_shared<std::string>();
  return {.name = "generate",
          .example = "restep generate reference > docs/scene-reference.md",
          .options = {{.names = "WHAT", .slot = what.get(), .help = "reference, man, bash or zsh", .required = true}},
          .run = [what] {
            print(generated(*what));
            return Exit::ok;
          }};
}

}  // namespace restep
