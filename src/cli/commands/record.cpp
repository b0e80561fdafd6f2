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
#include "report/suite/verdict_text.hpp"

namespace restep {

namespace {

// What came of `--test`.
std::string test_report(const RecordRequest& given, const RecordResult& result) {
  if (result.failure) return fmt::format("{} has the inputs that led there, and no golden\n", given.test);
  if (!result.replays && result.explanation.empty()) return fmt::format("{} has no golden yet\n", given.test);
  if (!result.replays)
    return fmt::format("{} {} doesn't repeat what was played, and has no new golden\n  {}\n", paint("FAIL", Color::red),
                       given.test, join(result.explanation, "\n  "));
  if (!result.tested->passed())
    return fmt::format("{} {}  {}\n{}", paint("FAIL", Color::red), given.test, failed_checks(*result.tested),
                       report_of(*result.tested));
  std::string text = fmt::format("{} replays bit for bit, and is now a test: restep test {} --allow-programs\n",
                                 given.test, shell_word(given.test));
  if (!result.pushed.empty()) text += "The game pushed these bodies most. To name one, add its line under [program]:\n";
  for (const PushedBody& body : result.pushed) {
    const std::string count = fmt::format("{}, in {}", body.name, counted(body.frames, "frame"));
    text += body.condition.empty() ? fmt::format("  # {}; its mass and its first place don't pick it out\n", count)
                                   : fmt::format("  names.NAME = \"{}\"  # {}\n", body.condition, count);
  }
  return text;
}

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
                              {"replays", result.scene.empty() && given.test.empty() ? Node() : Node(result.replays)},
                              {"difference", to_node(result.difference)}});
  if (result.failure) summary.set("error", result.end.failure);
  if (!given.json.empty()) write_file(given.json, to_json(summary));
  std::string text = summary_line(given.command[0], result.end);
  if (!given.test.empty()) {
    text += test_report(given, result);
  } else if (result.replays) {
    text += fmt::format("{} replays bit for bit\n", result.scene);
  } else if (!result.scene.empty()) {
    text += fmt::format("{} the playthrough doesn't replay as {}\n  {}\n", paint("FAIL", Color::red), result.scene,
                        join(result.explanation, "\n  "));
  }
  (given.json == "-" || std::ranges::count(given.outputs.paths(), "-") != 0 ? print_stderr : print)(text);
  if (result.failure) return result.failure->exit;
  if (!given.test.empty()) return result.tested ? result.tested->exit : Exit::failed;
  return result.scene.empty() || result.replays ? Exit::ok : Exit::failed;
}

}  // namespace

Command record_command() {
  const auto given = std::make_shared<RecordRequest>();
  Options outputs = output_options(given->outputs);
  outputs[0].help += "; a .toml is a scene that replays it";
  const Options own{
      {.names = "PROGRAM",
       .slot = &given->command,
       .help = "After `--`: the program and its arguments",
       .takes_rest = true},
      {.names = "--test",
       .value = "FILE",
       .slot = &given->test,
       .help = "Play the game, and make that a test: write this scene, a log of your input, and a golden"},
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
          .summary = "Run your own Box2D program, and record it as a test, a trace, a page or a scene",
          .example = "restep record -o demo.toml -o demo.html -- ./game --demo 1",
          .options = own + outputs,
          .run = [given] { return record(*given); }};
}

}  // namespace restep
