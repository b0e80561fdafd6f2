#include "workflow/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <string>

#include "base/io/output_file.hpp"
#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/play.hpp"
#include "cli/terminal.hpp"
#include "process/interrupts.hpp"
#include "report/suite/verdict_json.hpp"

namespace restep {

namespace {

Exit record(const RecordRequest& given) {
  if (given.command.empty() || given.command[0].empty())
    refuse("name the program after `--`, as in `restep record -o demo.toml -- ./game`");
  const DeferredInterrupts interrupts;
  const RecordResult result = record_program(given, {.warn = print_diagnostics});
  if (result.failure) {
    print_diagnostics(result.failure->diagnostics);
    print_diagnostics({warning_at({}, fmt::format("the outputs hold the run up to frame {}", result.end.last_frame))});
  }
  Node summary = Node::table({{"frames", result.end.last_frame},
                              {"bodies", result.end.bodies},
                              {"digest", hex(result.end.digest)},
                              {"replays", result.scene.empty() ? Node() : Node(result.replays)},
                              {"difference", to_node(result.difference)}});
  if (result.failure) summary.set("error", result.end.failure);
  if (!given.json.empty()) write_file(given.json, to_json(summary));
  std::string text = summary_line(given.command[0], result.end);
  if (result.replays) {
    text += fmt::format("{} replays bit for bit\n", result.scene);
  } else if (!result.scene.empty()) {
    text += fmt::format("{} the playthrough doesn't replay as {}\n  {}\n", paint("FAIL", Color::red), result.scene,
                        join(result.explanation, "\n  "));
  }
  (given.json == "-" || std::ranges::count(given.outputs.paths(), "-") != 0 ? print_stderr : print)(text);
  if (result.failure) return result.failure->exit;
  return result.scene.empty() || result.replays ? Exit::ok : Exit::failed;
}

}  // namespace

Command record_command() {
  const auto given = std::make_shared<RecordRequest>();
  Options outputs = output_options(given->outputs);
  outputs[0].help += "; a .toml is a scene that replays it";
  const Options own{{.names = "PROGRAM",
                     .slot = &given->command,
                     .help = "After `--`: the program and its arguments",
                     .takes_rest = true},
                    {.names = "--frames",
                     .value = "N",
                     .slot = &given->frames,
                     .help = "End the program at this frame, or at a time such as 2s"},
                    {.names = "--world",
                     .value = "N",
                     .slot = &given->world,
                     .help = "Watch this world, counted from 0 as they are created (default: the first that steps)",
                     .high = 1e9},
                    {.names = "--table", .slot = &given->table, .help = "The program prints its own table of poses"},
                    {.names = "--timeout",
                     .value = "SECONDS",
                     .slot = &given->timeout,
                     .help = "End the program after this long (default: after 300 s with no step)",
                     .low = 0.001},
                    {.names = "--json",
                     .value = "FILE",
                     .slot = &given->json,
                     .help = "Write the summary as JSON; - is standard output"}};
  return {.name = "record",
          .summary = "Run your own Box2D program, and record it as a trace, a page or a scene",
          .example = "restep record -o demo.toml -o demo.html -- ./game --demo 1",
          .options = own + outputs,
          .run = [given] { return record(*given); }};
}

}  // namespace restep
