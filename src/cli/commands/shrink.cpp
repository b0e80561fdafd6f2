#include "shrink/shrink.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/io/output_file.hpp"
#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "process/interrupts.hpp"

namespace restep {

namespace {

struct ShrinkArguments {
  std::string scene;
  std::string output;
  std::string check;
  std::string json;
  Strings overrides;
  std::optional<std::int64_t> jobs;
  ShrinkOptions options;
};

Node size_node(const SceneSize& size) {
  if (size.rows) return Node::table({{"rows", *size.rows}, {"frames", size.frames}});
  return Node::table(
      {{"bodies", size.bodies}, {"joints", size.joints}, {"actions", size.actions}, {"frames", size.frames}});
}

std::string size_text(const SceneSize& size) {
  if (size.rows) return fmt::format("{} of inputs, and it fails at frame {}", counted(*size.rows, "row"), size.frames);
  return join({counted(size.bodies, "body"), counted(size.joints, "joint"), counted(size.actions, "action"),
               counted(static_cast<std::uint64_t>(size.frames), "frame")},
              ", ");
}

Exit run_shrink(ShrinkArguments& given) {
  ShrinkOptions& options = given.options;
  if (!given.check.empty()) {
    options.check = from_word<Check>(replace_all(given.check, "_", "-"));
    if (!has(bits(Check::expect, Check::cold_restore, Check::order, Check::rollback),
             options.check.value_or(Check::golden)))
      refuse("--check is expect, cold-restore, order or rollback, not `{}`", given.check);
    if (options.check == Check::expect) options.check.reset();
  }
  if (given.output.empty()) given.output = "-";
  const ScenePtr scene = open_scene(given.scene, given.overrides);
  check_outputs({given.output, given.json}, scene->paths);
  OutputFile file(given.output);
  options.output_folder = folder_of(given.output);
  options.processes = process_count(given.jobs);
  const DeferredInterrupts interrupts;
  options.progress = terminal_observer("bytes removed").progress;
  const Shrunk shrunk = shrink(scene, options);
  options.progress = {};
  file.write(shrunk.text);
  file.commit();
  if (!given.json.empty())
    write_file(given.json,
               to_json(Node::table(
                   {{"before", size_node(shrunk.before)}, {"after", size_node(shrunk.after)}, {"runs", shrunk.runs}})));
  (given.output == "-" || given.json == "-" ? print_stderr : print)(
      fmt::format("{}: {}\n  before: {}\n  after:  {}\n  {} smaller scenes were tried{}\n", given.scene, shrunk.failure,
                  size_text(shrunk.before), size_text(shrunk.after), shrunk.runs,
                  shrunk.is_cut_short ? "; it was stopped, so this is the best so far" : ""));
  return Exit::ok;
}

}  // namespace

Command shrink_command() {
  const auto given = std::make_shared<ShrinkArguments>();
  return {
      .name = "shrink",
      .summary = "Make a failing scene as small as it can be, while it fails in the same way",
      .example = "restep shrink demo.toml -o small.toml --passes-with solver.substeps=8",
      .options = {{.names = "SCENE", .slot = &given->scene, .help = "A scene that fails", .required = true},
                  {.names = "-o,--output",
                   .value = "SCENE",
                   .slot = &given->output,
                   .help = "Write the small scene here (default: standard output)"},
                  {.names = "--check",
                   .value = "NAME",
                   .slot = &given->check,
                   .help = "Shrink a failure of cold-restore, order or rollback instead"},
                  {.names = "--keep", .value = "SELECTOR", .slot = &given->options.keep, .help = "Never remove these"},
                  {.names = "--passes-with",
                   .value = "KEY=VALUE",
                   .slot = &given->options.passes_with,
                   .help = "The small scene must pass with this override"},
                  set_option(given->overrides),
                  inputs_option(given->overrides),
                  jobs_option(given->jobs),
                  {.names = "--timeout",
                   .value = "SECONDS",
                   .slot = &given->options.timeout,
                   .help = "Stop then, and write the best scene so far",
                   .low = 0.001},
                  {.names = "--json",
                   .value = "FILE",
                   .slot = &given->json,
                   .help = "Write the sizes as JSON; - is standard output"}},
      .run = [given] { return run_shrink(*given); }};
}

}  // namespace restep
