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

// In the order of --help.
inline std::vector<Command> all_commands() {
  return {
      run_command(),           record_command(),   resume_command(), batch_command(), export_command(),
      show_command(),          validate_command(), schema_command(), init_command(),  generate_command(),
      test_command(),          review_command(),   accept_command(), merge_command(), diff_command(),
      explore_command(),       shrink_command(),   bench_command(),  sweep_command(), import_command(),
      replay_server_command(),
  };
}

// Parses the arguments and runs the command that they name.
Exit dispatch(const Strings& arguments);

}  // namespace restep
