#pragma once

#include <vector>

#include "cli/command.hpp"

namespace restep {

Command run_command();
Command record_command();
Command resume_command();
Command batch_command();
Command export_command();
Command show_command();
Command validate_command();
Command schema_command();
Command init_command();
Command generate_command();
Command test_command();
Command review_command();
Command accept_command();
Command merge_command();
Command diff_command();
Command explore_command();
Command shrink_command();
Command bench_command();
Command sweep_command();
Command import_command();
Command replay_server_command();

struct CommandGroup {
  const char* title;
  std::vector<Command> commands;
};

// In the order of --help.
inline std::vector<CommandGroup> command_groups() {
  return {
      {"Start", {init_command(), record_command(), import_command()}},
      {"Test",
       {test_command(), review_command(), accept_command(), diff_command(), merge_command(), validate_command()}},
      {"Find failures", {explore_command(), shrink_command()}},
      {"Run, and make data", {run_command(), resume_command(), batch_command(), export_command(), show_command()}},
      {"Tune", {sweep_command(), bench_command()}},
      {"Editors", {schema_command(), generate_command(), replay_server_command()}},
  };
}

inline std::vector<Command> all_commands() {
  std::vector<Command> all;
  for (const CommandGroup& group : command_groups())
    all.insert(all.end(), group.commands.begin(), group.commands.end());
  return all;
}

// Parses the arguments and runs the command that they name.
Exit dispatch(const Strings& arguments);

}  // namespace restep
