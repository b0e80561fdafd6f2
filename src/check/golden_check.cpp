#include "check/golden_check.hpp"

#include "results/explanation.hpp"
#include "sim/simulation_source.hpp"
#include "trace/summary.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

CheckResult explain_mismatch(const SceneFile& file, const ScenePtr& scene, const LevelReader& read_level,
                             const DrawDifference& draw) {
  const StoredRun stored(file.golden(), read_level);
  SceneSource actual(scene);
  const Comparison comparison = compare(*stored.open(), actual, {.tolerance = scene->golden.tolerance});
  CheckResult result{.check = Check::golden,
                     .outcome = comparison.equal() ? Outcome::pass : Outcome::fail,
                     .details = explain(comparison, "golden"),
                     .difference = comparison.first};
  if (scene->golden.tolerance) result.details.push_back(coverage(comparison));
  if (comparison.equal() && scene->golden.tolerance) return result;
  if (comparison.equal())
    return {
        .check = Check::golden,
        .outcome = Outcome::fail,
        .details = {"one run left the golden's hashes and the next kept to them, so the scene isn't deterministic"}};
  for (std::string& line : stored.blame(actual.info(), scene.get())) result.details.push_back(std::move(line));
  std::string command = fmt::format("restep diff {} {}", shell_word(file.golden()), shell_word(file.path));
  for (const std::string& setting : scene->recipe.overrides) command += " --set " + shell_word(setting);
  result.details.push_back(labelled("see it", command + " --html diff.html"));
  if (draw) {
    SceneSource again(scene);
    draw(*stored.open(), again, comparison);
  }
  return result;
}

std::string arithmetic_objection(const std::string& golden, const Platform& platform) {
  if (!path_exists(golden)) return {};
  try {
    const Platform old = TraceReader(golden).info().platform;
    if (old.arithmetic == platform.arithmetic) return {};
    return fmt::format(
        "the golden was made with other arithmetic ({}), and would then fail there; --force replaces it anyway",
        describe(old));
  } catch (const Error& error) {
    // A damaged golden is worth nothing, but a newer restep's may be sound.
    return std::string_view(error.what()).find("newer restep") != std::string_view::npos
               ? "a newer restep made the golden; --force replaces it anyway"
               : "";
  }
}

}  // namespace restep
