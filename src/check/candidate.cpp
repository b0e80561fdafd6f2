#include "check/candidate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "check/golden_check.hpp"
#include "check/golden_file.hpp"
#include "check/program_checks.hpp"
#include "results/explanation.hpp"
#include "run/drivers.hpp"
#include "scene/load/load.hpp"
#include "scene/load/overrides.hpp"
#include "trace/summary.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

std::vector<Candidate> find_candidates(const std::vector<SceneFile>& scenes, const std::string& from) {
  if (!from.empty() && !is_folder(from)) refuse_file(from, "--from needs the folder that `test --actual` filled");
  std::vector<Candidate> candidates;
  for (const SceneFile& scene : scenes) {
    const Strings places =
        from.empty() ? Strings{scene.candidate()}
                     : Strings{join_path(from, scene.long_key() + ".trace"), join_path(from, scene.key + ".trace")};
    if (const auto found = std::ranges::find_if(places, path_exists); found != places.end())
      candidates.push_back({.scene = scene, .path = *found});
  }
  return candidates;
}

void check_candidate(const Candidate& candidate, const AcceptRules& rules) {
  const TraceReader reader(candidate.path);
  const RunInfo& info = reader.info();
  if (info.sources.overrides.size() > candidate.scene.settings.size() && !rules.allow_overrides)
    refuse_file(candidate.path, "this run was made with --set, so it needs a --golden folder of its own");
  if (const Strings own = candidate.scene.overrides();
      !inputs_override(own) && std::ranges::mismatch(own, info.sources.overrides).in1 != own.end())
    refuse_file(candidate.path, "this isn't a run of {}", candidate.scene.name());
  const ScenePtr scene = load_scene(candidate.scene.path, info.sources.overrides, rules.read_level);
  if (scene->sources != info.sources)
    refuse_file(candidate.path, "this is stale: {} has changed since it was made; test it again", candidate.scene.path);
  // A run from another machine is of another build in any case.
  if (candidate.path == candidate.scene.candidate() && info.program_hash != program_hash(*scene))
    refuse_file(candidate.path, "this is stale: the program has changed since it was made; test it again");
  if (info.first_frame != 0 || !reader.end().failure.empty() ||
      (!scene->header.stop_when && can(*scene, Ability::know_length) && reader.end().last_frame != scene->last_frame))
    refuse_file(candidate.path, "this isn't a whole run of {}", candidate.scene.path);
  const std::string objection = rules.force ? "" : platform_objection(candidate.scene.golden(), info.platform);
  if (!objection.empty()) refuse_file(candidate.path, "{}", objection);
}

void accept(const Candidate& candidate) {
  install_golden(candidate.scene.golden(), read_file(candidate.path, SIZE_MAX));
  remove_file(candidate.scene.candidate());
}

Strings describe_candidate(const Candidate& candidate, const LevelReader& read_level) {
  TraceReader reader(candidate.path);
  if (!path_exists(candidate.scene.golden()))
    return split("a new golden:\n" + std::string(trim(summarize(reader))), '\n');
  try {
    const StoredRun golden(candidate.scene.golden(), read_level);
    const ScenePtr scene = load_scene(reader.info().sources, read_level);
    const StoredRun next(candidate.path, read_level);
    const std::optional<Tolerance>& tolerance = scene->golden.tolerance;
    const Comparison comparison = compare(*golden.open(tolerance), *next.open(tolerance), {.tolerance = tolerance});
    Strings lines = explain(comparison, "golden");
    if (reader.info().recorded_fields && comparison.first) {
      for (std::string& line : blame_program(*golden.open(), *next.open(), comparison.first->frame, "golden"))
        lines.push_back(std::move(line));
    }
    for (std::string& line : golden.blame(reader.info(), scene.get())) lines.push_back(std::move(line));
    return lines;
  } catch (const Error& error) {
    return {fmt::format("it replaces a golden that can't be read: {}", error.what())};
  }
}

}  // namespace restep
