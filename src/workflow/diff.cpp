
#include "workflow/diff.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "base/io/compression.hpp"
#include "base/io/output_file.hpp"
#include "base/toml.hpp"
#include "check/program_checks.hpp"
#include "check/stored_run.hpp"
#include "importers/level.hpp"
#include "report/picture/film.hpp"
#include "report/picture/html.hpp"
#include "report/picture/recording.hpp"
#include "results/explanation.hpp"
#include "run/session_source.hpp"
#include "scene/describe/changes.hpp"
#include "scene/load/load.hpp"
#include "scene/load/read_settings.hpp"
#include "trace/csv_source.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

// A pipe has no ending to go by.
bool holds_toml(const std::string& path) {
  return succeeds([&] { parse_toml(read_text_file(path)); });
}

// A trace, a scene or a table.
struct DiffSide {
  DiffSide(const std::string& file, const Strings& overrides) : path(file) {
    const std::string extension = extension_of(without_compression(file));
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

void draw_both(const DiffRequest& given, FrameSource& expected, FrameSource& actual, const DiffResult& result) {
  const Thinning thinning = given.pictures.at_rate(result.comparison.rate).thinning();
  Recording expected_run(expected.info(), thinning);
  expected_run.take(expected);
  Recording actual_run(actual.info(), thinning);
  actual_run.take(actual);
  PictureOptions options = given.pictures.picture();
  options.title = given.actual + ", against " + given.expected;
  options.report = result.explanation;
  if (!given.html.empty()) write_file(given.html, draw_diff_page(expected_run, actual_run, result.comparison, options));
  for (const std::string& path : given.pictures.trajectories) {
    if (extension_of(path) == ".html") {
      write_file(path, draw_diff_page(expected_run, actual_run, result.comparison, options));
    } else {
      write_film(path, actual_run, &expected_run, options, given.pictures.fps);
    }
  }
}

Strings causes(const DiffSide& expected, const DiffSide& actual, const RunInfo& actual_info) {
  if (expected.is_table() || actual.is_table()) return {};
  try {
    const ScenePtr after = actual.scene ? actual.scene : load_scene(actual_info.sources, read_level);
    if (expected.stored) return expected.stored->blame(actual_info, after.get());
    const Strings changes = changes_between(*expected.scene, *after);
    return changes.empty() ? Strings() : Strings{labelled("changed", join(changes, "; "))};
  } catch (const Error&) {
    return {};  // A stored scene that no longer loads explains nothing.
  }
}

}  // namespace

DiffResult diff_runs(const DiffRequest& given, const Observer& observer) {
  CompareOptions options{.partial = given.partial};
  if (!given.tolerance.empty()) options.tolerance = read_tolerance(given.tolerance);
  if (given.expected == "-" && given.actual == "-") refuse("only one side can be standard input");
  for (const std::string& path : given.pictures.trajectories) {
    if (std::ranges::count(split(".gif .mp4 .png .html", ' '), extension_of(path)) == 0)
      refuse_file(path, "`diff` draws a .gif, .mp4, .png or .html");
    if (extension_of(path) != ".html") require_ffmpeg(path);
  }
  const OutputOptions shown = given.pictures.at_rate(Solver{}.rate);
  if (given.html.empty() && shown.trajectories.empty() &&
      (shown.from || shown.to || !shown.bodies.empty() || shown.every != 1))
    refuse(
        "--from, --to, --every and --bodies choose what a page or a film shows, and none is asked for; the whole runs "
        "are always compared");
  shown.picture();
  const DiffSide expected(given.expected, {});
  const DiffSide actual(given.actual, given.overrides);
  if (!given.overrides.empty() && !actual.scene) refuse("--set changes ACTUAL, which must then be a scene");
  for (const DiffSide* side : {&expected, &actual}) {
    if (side->scene) observer.warn(side->scene->warnings);
    Strings outputs = given.pictures.trajectories;
    outputs.insert(outputs.end(), {given.json, given.html});
    check_outputs(outputs, side->scene ? side->scene->paths : Strings{side->path});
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
  // A recording has Box2D's own events, and a scene has restep's. Box2D 3's come sooner than 2.4's.
  const auto& recorded = sources[0]->info().recorded_fields;
  options.poses_only = options.poses_only || recorded != sources[1]->info().recorded_fields ||
                       sources[0]->info().program_engine.empty() != sources[1]->info().program_engine.empty();
  const Comparison comparison = compare(*sources[0], *sources[1], options);
  for (const auto& source : sources) {
    const auto* run = dynamic_cast<const SessionSource*>(source.get());
    if (run != nullptr && run->failure) throw Error(*run->failure);
  }
  if (comparison.equal() && !comparison.why_void.empty())
    refuse("nothing was compared between {} and {}: {}", given.expected, given.actual, comparison.why_void);
  Strings lines = explain(comparison, given.expected_name);
  Strings why;
  if (!comparison.equal() || given.is_review) why = causes(expected, actual, sources[1]->info());
  lines.insert(lines.end(), why.begin(), why.end());
  if (recorded && !options.poses_only && comparison.first) {
    for (std::string& line :
         blame_program(*expected.open(rate), *actual.open(rate), comparison.first->frame, given.expected_name))
      lines.push_back(std::move(line));
  }
  lines.push_back(coverage(comparison));
  DiffResult result{.comparison = comparison, .explanation = std::move(lines), .causes = std::move(why)};
  if (given.is_review && comparison.equal()) return result;
  if (!given.html.empty() || !shown.trajectories.empty())
    draw_both(given, *expected.open(rate), *actual.open(rate), result);
  return result;
}

}  // namespace restep
