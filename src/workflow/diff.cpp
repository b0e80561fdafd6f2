
#include "workflow/diff.hpp"

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "base/io/output_file.hpp"
#include "base/toml.hpp"
#include "check/program_checks.hpp"
#include "check/stored_run.hpp"
#include "importers/level.hpp"
#include "report/picture/html.hpp"
#include "results/explanation.hpp"
#include "scene/describe/changes.hpp"
#include "scene/load/load.hpp"
#include "scene/load/read_settings.hpp"
#include "sim/simulation_source.hpp"
#include "trace/csv_source.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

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
      scene = load_scene(file, overrides, read_level);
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
    const ScenePtr after = actual.scene ? actual.scene : load_scene(actual_info.sources, read_level);
    if (expected.stored) return expected.stored->blame(actual_info, after.get());
    const Strings changes = changes_between(*expected.scene, *after);
    return changes.empty() ? Strings() : Strings{labelled("changed", first_few(changes, 4))};
  } catch (const Error&) {
    return {};  // A stored scene that no longer loads explains nothing.
  }
}

}  // namespace

DiffResult diff_runs(const DiffRequest& given, const Observer& observer) {
  CompareOptions options{.partial = given.partial};
  if (!given.tolerance.empty()) options.tolerance = read_tolerance(given.tolerance);
  if (given.expected == "-" && given.actual == "-") refuse("only one side can be standard input");
  const DiffSide expected(given.expected, {});
  const DiffSide actual(given.actual, given.overrides);
  if (!given.overrides.empty() && !actual.scene) refuse("--set changes ACTUAL, which must then be a scene");
  for (const DiffSide* side : {&expected, &actual}) {
    if (side->scene) observer.warn(side->scene->warnings);
    check_outputs({given.json, given.html}, side->scene ? side->scene->paths : Strings{side->path});
  }
  const DiffSide& timed = expected.is_table() ? actual : expected;
  const double rate = timed.is_table() ? Solver{}.rate : timed.open(0)->info().rate;
  const std::array sources{expected.open(rate, options.tolerance), actual.open(rate, options.tolerance)};
  for (const auto& source : sources) {
    const auto* table = dynamic_cast<const CsvSource*>(source.get());
    options.poses_only = options.poses_only || table != nullptr;
    if (table != nullptr) options.fields &= table->fields();
    options.fields &= source->info().recorded_fields.value_or(~0);
  }
  // A recording has Box2D's own events, and a scene has restep's.
  const auto& recorded = sources[0]->info().recorded_fields;
  options.poses_only = options.poses_only || recorded != sources[1]->info().recorded_fields;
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
  if (recorded && !options.poses_only && comparison.first) {
    for (std::string& line :
         blame_program(*expected.open(rate), *actual.open(rate), comparison.first->frame, "expected"))
      lines.push_back(std::move(line));
  }
  lines.push_back(coverage(comparison));
  if (!given.html.empty()) write_diff_page(given.html, *expected.open(rate), *actual.open(rate), comparison);
  return {.comparison = comparison, .explanation = std::move(lines)};
}

}  // namespace restep
