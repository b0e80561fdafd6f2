#include "workflow/batch_seed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "importers/level.hpp"
#include "scene/load/load.hpp"
#include "sim/simulation_source.hpp"

namespace restep {

namespace {

void set_outcome(SeedResult& result, Exit exit, const Diagnostic& reason) {
  result.exit = exit;
  result.row.status = exit == Exit::failed ? SeedStatus::fail : SeedStatus::error;
  const std::string line = reason.path.empty() ? reason.message : split(to_text(reason), '\n').front();
  // An expectation that failed before the run broke stays first, as the likelier cause.
  result.row.message += (result.row.message.empty() ? "" : "; then ") + replace_all(line, "\n", " ");
  // A row can't tell exit 2 from exit 3, so a seed whose input was refused doesn't count as done, and is run again.
  if (exit == Exit::bad_input) result.row.digest.clear();
}

}  // namespace

std::string seed_override(std::int64_t seed) { return fmt::format("seed={}", seed); }

OutputOptions outputs_of_seed(OutputOptions outputs, std::int64_t seed) {
  const auto fill = [&](std::string& path) { path = replace_all(path, seed_placeholder, std::to_string(seed)); };
  std::ranges::for_each(outputs.trajectories, fill);
  fill(outputs.events);
  fill(outputs.probes);
  return outputs;
}

SeedResult run_seed(SceneSources sources, const OutputOptions& outputs, std::int64_t seed) {
  SeedResult result{.row = {.status = SeedStatus::ok}, .exit = Exit::ok};
  bool writing = false;
  try {
    sources.overrides.push_back(seed_override(seed));
    const ScenePtr scene = load_scene(sources, read_level);
    for (const auto& param : run_info(*scene, 0).params) result.row.params.push_back(shortest(param.second));
    Simulation simulation(scene);
    SimulationSource source(simulation);
    const OutputOptions own = outputs_of_seed(outputs, seed);
    writing = true;
    copy_frames(source, *open_outputs(own, source.info()));
    result.row.file = own.paths().front();
    result.row.digest = hex(source.end().digest);
    const ExpectationResults judgement = simulation.judgement();
    if (!judgement.failures.empty()) set_outcome(result, Exit::failed, judgement.failures.front());
    if (source.failure) set_outcome(result, source.failure->exit, source.failure->diagnostics.front());
  } catch (const Error& error) {
    set_outcome(result, error.exit, error.diagnostics.front());
    result.outputs_failed = writing;
  }
  return result;
}

}  // namespace restep
