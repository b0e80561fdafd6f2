#include <fmt/format.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/json.hpp"
#include "base/output_file.hpp"
#include "base/toml.hpp"
#include "check/stored_run.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "importers/level.hpp"
#include "report/html.hpp"
#include "report/verdict_json.hpp"
#include "results/explanation.hpp"
#include "scene/changes.hpp"
#include "scene/load.hpp"
#include "scene/read_settings.hpp"
#include "sim/simulation_source.hpp"
#include "trace/csv_source.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

struct DiffArguments {
  std::string expected;
  std::string actual;
  Strings tolerance;
  Strings overrides;
  bool partial = false;
  std::string json;
  std::string html;
};

// A pipe has no ending to go by.
bool holds_toml(const std::string& path) {
  return Problems().attempt([&] { parse_toml(read_text_file(path)); });
}

// A trace, a scene or a table.
struct DiffSide {
  DiffSide(const std::string& file, const Strings& overrides) : path(file) {
    const std::string extension = extension_of(file);
    if (has_signature(trace_format, file) || has_signature(snapshot_format, file) || extension == ".trace" ||
        extension == ".new") {
      stored.emplace(file, read_level);
    } else if (extension == ".toml" || (is_pipe(file) && holds_toml(file))) {
      scene = open_scene(file, overrides);
    } else if (!is_pipe(file) && !descriptor_named_by(file) && extension != ".csv" && extension != ".tsv" &&
               extension != ".txt") {
      refuse_file(file, "`diff` takes a .trace, a scene (.toml) or a table (.csv)");
    }
  }

  bool is_table() const { return !stored && !scene; }
  std::unique_ptr<FrameSource> open(double rate, const std::optional<Tolerance>& tolerance = {}) const {
    if (stored) return stored->open(tolerance);
    if (scene) return std::make_unique<SceneSource>(scene);
    return std::make_unique<CsvSource>(path, rate);
  }

  std::string path;
  std::optional<StoredRun> stored;
  ScenePtr scene;
};

Strings causes(const DiffSide& expected, const DiffSide& actual, const RunInfo& actual_info) {
  if (expected.is_table() || actual.is_table()) return {};
  try {
    const ScenePtr after = actual.scene ? actual.scene : load_scene(actual_info.recipe, read_level);
    if (expected.stored) return expected.stored->blame(actual_info, after.get());
    const Strings changes = changes_between(*expected.scene, *after);
    return changes.empty() ? Strings() : Strings{labelled("changed", first_few(changes, 4))};
  } catch (const Error&) {
    return {};  // A stored scene that no longer loads explains nothing.
  }
}

Exit diff(const DiffArguments& given) {
  CompareOptions options{.partial = given.partial};
  if (!given.tolerance.empty()) options.tolerance = read_tolerance(given.tolerance);
  if (given.expected == "-" && given.actual == "-") refuse("only one side can be standard input");
  const DiffSide expected(given.expected, {});
  const DiffSide actual(given.actual, given.overrides);
  if (!given.overrides.empty() && !actual.scene) refuse("--set changes ACTUAL, which must then be a scene");
  for (const DiffSide* side : {&expected, &actual})
    check_outputs({given.json, given.html}, side->scene ? side->scene->paths : Strings{side->path});
  const DiffSide& timed = expected.is_table() ? actual : expected;
  const double rate = timed.is_table() ? Solver{}.rate : timed.open(0)->info().rate;
  const std::array sources{expected.open(rate, options.tolerance), actual.open(rate, options.tolerance)};
  for (const auto& source : sources) {
    const auto* table = dynamic_cast<const CsvSource*>(source.get());
    options.poses_only = options.poses_only || table != nullptr;
    if (table != nullptr) options.fields &= table->fields();
  }
  const Comparison comparison = compare(*sources[0], *sources[1], options);
  for (const auto& source : sources) {
    const auto* run = dynamic_cast<const SimulationSource*>(source.get());
    if (run != nullptr && run->failure) throw Error(*run->failure);
  }
  if (comparison.equal() && !comparison.why_void.empty())
    refuse("nothing was compared between {} and {}: {}", given.expected, given.actual, comparison.why_void);
  Strings lines = explain(comparison, "expected");
  for (std::string& line : comparison.equal() ? Strings() : causes(expected, actual, sources[1]->info()))
    lines.push_back(std::move(line));
  lines.push_back(coverage(comparison));
  if (!given.html.empty()) write_diff_page(given.html, *expected.open(rate), *actual.open(rate), comparison);
  if (!given.json.empty()) {
    write_file(given.json,
               to_json(Node::table({{"equal", comparison.equal()},
                                    {"difference", to_node(comparison.first)},
                                    {"compared", Node::list({comparison.compared.begin(), comparison.compared.end()})},
                                    {"left_out", Node::list({comparison.left_out.begin(), comparison.left_out.end()})},
                                    {"frames", comparison.frames_with_values}})));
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
      .summary = "Compare two runs: traces, scenes, or another program's CSV",
      .example = "restep diff golden/stack.trace game.csv --tolerance position=0.01 --html diff.html",
      .options =
          {{.names = "EXPECTED",
            .slot = &given->expected,
            .help = "A .trace, a scene or a .csv; - is standard input",
            .required = true},
           {.names = "ACTUAL", .slot = &given->actual, .help = "Likewise", .required = true},
           {.names = "--tolerance",
            .value = "KEY=VALUE",
            .slot = &given->tolerance,
            .help =
                "position, angle, velocity, angular_velocity, probe, relative or event_frames (default: bit-exact)"},
           {.names = "--partial", .slot = &given->partial, .help = "Compare only the frames and bodies that both have"},
           set_option(given->overrides),
           {.names = "--json",
            .value = "FILE",
            .slot = &given->json,
            .help = "Write the result as JSON; - is standard output"},
           {.names = "--html",
            .value = "FILE",
            .slot = &given->html,
            .help = "Write a page that plays both, opened at the first difference"}},
      .run = [given] { return diff(*given); }};
}

}  // namespace restep
