#include "workflow/diff.hpp"

#include <fmt/format.h>

#include <memory>
#include <string>

#include "base/io/output_file.hpp"
#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "report/suite/verdict_json.hpp"

namespace restep {

namespace {

Exit diff(const DiffRequest& given) {
  const auto [comparison, lines] = diff_runs(given, {.warn = print_diagnostics});
  if (!given.json.empty()) {
    write_file(given.json,
               to_json(Node::table({{"equal", comparison.equal()},
                                    {"difference", to_node(comparison.first)},
                                    {"compared", Node::list({comparison.compared.begin(), comparison.compared.end()})},
                                    {"left_out", Node::list({comparison.left_out.begin(), comparison.left_out.end()})},
                                    {"frames", comparison.frames_with_values},
                                    {"details", Node::list({lines.begin(), lines.end()})}})));
  }
  const std::string verdict = comparison.equal() ? paint("EQUAL", Color::green) : paint("DIFFERENT", Color::red);
  if (given.json != "-" && given.html != "-")
    print(fmt::format("{} {} {}\n  {}\n", verdict, given.expected, given.actual, join(lines, "\n  ")));
  return comparison.equal() ? Exit::ok : Exit::failed;
}

}  // namespace

Command diff_command() {
  const auto given = std::make_shared<DiffRequest>();
  return {
      .name = "diff",
      .summary = "Compare two runs: traces, scenes, or another program's CSV",
      .example = "restep diff golden/stack.trace game.csv --tolerance position=0.01 --html diff.html",
      .options =
          Options{
              {.names = "EXPECTED",
               .slot = &given->expected,
               .help = "A .trace, a scene or a .csv; - is standard input",
               .required = true},
              {.names = "ACTUAL", .slot = &given->actual, .help = "Likewise", .required = true},
              {.names = "--tolerance",
               .value = "KEY=VALUE",
               .slot = &given->tolerance,
               .help =
                   "position, angle, velocity, angular_velocity, probe, relative or event_frames (default: bit-exact)"},
              {.names = "--partial",
               .slot = &given->partial,
               .help = "Compare only the frames and bodies that both have"},
              set_option(given->overrides),
              inputs_option(given->overrides),
              {.names = "--json",
               .value = "FILE",
               .slot = &given->json,
               .help = "Write the result as JSON; - is standard output"},
              {.names = "--html",
               .value = "FILE",
               .slot = &given->html,
               .help = "Write a page that plays both, opened at the first difference"},
              {.names = "-o,--output",
               .value = "FILE",
               .slot = &given->pictures.trajectories,
               .help = "Film ACTUAL with EXPECTED as a ghost, as .gif, .mp4 or .png"}} +
          selection_options(given->pictures),
      .run = [given] { return diff(*given); },
      .starts_programs = true};
}

}  // namespace restep
