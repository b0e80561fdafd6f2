#include "check/golden_check.hpp"

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <utility>

#include "base/hash.hpp"
#include "check/program_checks.hpp"
#include "results/explanation.hpp"
#include "trace/summary.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

// If the golden's hashes are the run's, its own values say all, unless it dropped events that may name a material.
Comparison compare_unhashed(const SceneFile& file, const JudgedRun& run, const LevelReader& read_level) {
  const ScenePtr& scene = run.scene;
  const CompareOptions options{.tolerance = scene->golden.tolerance};
  if (!scene->queries.empty()) return compare(*StoredRun(file.golden(), read_level).open(), *run.open(), options);
  TraceReader golden(file.golden());
  return compare(golden, *run.open(), options);
}

// Whether every body, in order of creation, has the same values at every frame, whatever it is called.
bool has_same_motion(FrameSource& expected, FrameSource& actual) {
  const Frame* a = expected.next();
  const Frame* b = actual.next();
  for (; a != nullptr && b != nullptr; a = expected.next(), b = actual.next()) {
    if (!a->has_poses || bytes_of<BodyState>(a->states) != bytes_of<BodyState>(b->states)) return false;
  }
  return a == b && expected.info().rate == actual.info().rate;
}

}  // namespace

CheckResult same_hashes_as_golden(std::uint64_t frames) {
  return {.check = Check::golden,
          .verdict = Verdict::from({.frames = frames, .values = {"hashes"}, .ended_as_planned = true})};
}

CheckResult compare_with_golden(const SceneFile& file, const JudgedRun& run, bool same_hashes, const TestCall& call,
                                const LevelReader& read_level, const DrawDifference& draw) {
  const ScenePtr& scene = run.scene;
  if (same_hashes) {
    const Comparison unhashed = compare_unhashed(file, run, read_level);
    if (unhashed.equal()) return same_hashes_as_golden(unhashed.frames);
  }
  const std::optional<Tolerance>& tolerance = scene->golden.tolerance;
  const StoredRun stored(file.golden(), read_level);
  const std::unique_ptr<FrameSource> actual = run.open();
  Comparison comparison = compare(*stored.open(tolerance), *actual, {.tolerance = tolerance});
  // An edit may show only in values that the golden didn't keep.
  bool differs_unkept = false;
  if (const auto before =
          comparison.equal() && stored.info().sources != scene->sources ? stored.open_as_run_here() : nullptr) {
    Comparison edit = compare(*before, *run.open(), {.tolerance = tolerance});
    differs_unkept = !edit.equal();
    if (differs_unkept) comparison = std::move(edit);
  }
  if (comparison.equal() && !comparison.why_void.empty())
    return {.check = Check::golden,
            .verdict = Verdict::fail(),
            .details = {"the run differs from its golden, and nothing was compared: " + comparison.why_void}};
  CheckResult result{.check = Check::golden,
                     .verdict = verdict_of(comparison),
                     .details = explain(comparison, differs_unkept ? "the golden's scene, run here," : "golden"),
                     .difference = comparison.first};
  if (tolerance) result.details.push_back(coverage(comparison));
  if (comparison.equal() && tolerance) return result;
  if (comparison.equal())
    return {
        .check = Check::golden,
        .verdict = Verdict::fail(),
        .details = {"one run left the golden's hashes and the next kept to them, so the scene isn't deterministic"}};
  if (has_same_motion(*stored.open(), *run.open()))
    result.details.insert(result.details.begin(),
                          "the motion is unchanged: every body has the same values at every frame");
  for (std::string& line : stored.blame(actual->info(), scene.get())) result.details.push_back(std::move(line));
  if (comparison.first && !run.trace.empty()) {
    for (std::string& line : blame_program(*stored.open(), *run.open(), comparison.first->frame, "golden"))
      result.details.push_back(std::move(line));
  }
  std::string command = suggest(Suggestion::diff, call, {file.golden(), file.path});
  if (tolerance) command += " --tolerance " + join(settings_of(*tolerance), " --tolerance ");
  result.details.push_back(labelled("see it", command + " --html diff.html"));
  if (draw) {
    draw(*(differs_unkept ? stored.open_as_run_here() : stored.open()), *run.open(), comparison);
  }
  return result;
}

std::string platform_objection(const std::string& golden, const Platform& platform) {
  if (!path_exists(golden)) return {};
  try {
    const Platform old = TraceReader(golden).info().platform;
    if (old.computes_like(platform)) return {};
    return fmt::format("the golden was made with {} ({}), and would then fail there; --force replaces it anyway",
                       old.arithmetic != platform.arithmetic ? "other arithmetic" : "another engine", describe(old));
  } catch (const NewerFormat&) {
    return "a newer restep made the golden; --force replaces it anyway";
  } catch (const Error&) {
    return {};  // A damaged golden is worth nothing.
  }
}

}  // namespace restep
