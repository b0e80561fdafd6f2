#include "workflow/diff.hpp"

#include <fmt/format.h>

#include <memory>
#include <string>

#include "base/io/output_file.hpp"
#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "report/suite/golden_changes_text.hpp"
#include "report/suite/verdict_json.hpp"
#include "workflow/diff_against.hpp"

namespace restep {

namespace {

struct DiffArguments : DiffRequest {
  Strings paths;
  std::string against;
  std::string markdown;
};

Exit diff_goldens(const DiffArguments& given) {
  if (!given.tolerance.empty() || given.partial || !given.overrides.empty() || !given.pictures.trajectories.empty())
    refuse(
        "--against compares whole goldens bit for bit, so it doesn't go with --tolerance, --partial, --set, --inputs "
        "or -o");
  AgainstRequest request{.revision = given.against, .paths = given.paths, .processes = process_count({})};
  if (given.html == "-") refuse("--html needs a file or a folder here, since each change has a page of its own");
  if (!given.html.empty())
    request.index = extension_of(given.html) == ".html" ? given.html : join_path(given.html, "index.html");
  check_outputs({given.json, given.markdown, request.index}, given.paths);
  const GoldenChanges changes = diff_against(request);
  if (!given.json.empty()) write_file(given.json, to_json(to_node(changes)));
  if (!given.markdown.empty()) write_file(given.markdown, to_markdown(changes));
  (given.json == "-" || given.markdown == "-" ? print_stderr : print)(to_text(changes));
  return changes.exit();
}

Exit diff(DiffArguments& given) {
  if (!given.against.empty()) return diff_goldens(given);
  if (given.paths.size() != 2)
    refuse("`diff` takes EXPECTED and ACTUAL, or --against REVISION; see `restep diff --help`");
  if (!given.markdown.empty()) refuse("--markdown goes with --against");
  given.expected = given.paths[0];
  given.actual = given.paths[1];
  const DiffResult result = diff_runs(given, {.warn = print_diagnostics});
  const Comparison& comparison = result.comparison;
  const Strings& lines = result.explanation;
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
  const auto given = std::make_shared<DiffArguments>();
  return {
      .name = "diff",
      .summary = "Compare two runs: traces, scenes, or another program's CSV; or all goldens with a Git revision's",
      .example = "restep diff golden/stack.trace game.csv --tolerance position=0.01 --html diff.html",
      .options =
          Options{
              {.names = "PATH",
               .slot = &given->paths,
               .help = "EXPECTED and ACTUAL, each a .trace, a scene, a .csv or - for standard input. With --against: "
                       "scenes, goldens or folders"},
              {.names = "--against",
               .value = "REVISION",
               .slot = &given->against,
               .help = "Explain each golden that differs from the one in this Git revision"},
              {.names = "--markdown",
               .value = "FILE",
               .slot = &given->markdown,
               .help = "With --against: write the result for a pull request"},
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
