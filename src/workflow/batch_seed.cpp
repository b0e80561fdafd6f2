#include "workflow/batch_seed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "run/session_source.hpp"
#include "scene/load/load.hpp"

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

void set_error(SeedResult& result, const Error& error) {
  const Diagnostic& reason = error.diagnostics.front();
  set_outcome(result, error.exit, reason);
  result.error_kind = fmt::format("{}:{}: {}", reason.path, reason.line, error.kind);
}

Strings param_texts(const Scene& scene) {
  Strings texts;
  for (const auto& param : scene.params) texts.push_back(shortest(param.second));
  for (const auto& list : scene.list_params) {
    for (const double value : list.second) texts.push_back(shortest(value));
  }
  return texts;
}

// Returns why it broke, if it did.
std::optional<Error> run_to_end(Session& simulation) {
  try {
    while (!simulation.at_end()) simulation.advance();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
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

Strings shared_tables(const OutputOptions& outputs) {
  Strings paths = outputs.paths();
  std::erase_if(paths, [](const std::string& path) { return path.find(seed_placeholder) != std::string::npos; });
  return paths;
}

SeedResult run_seed(const SceneDocument& document, Strings overrides, const OutputOptions& outputs, std::int64_t seed) {
  SeedResult result{.row = {.status = SeedStatus::ok, .skipped = Strings()}, .exit = Exit::ok};
  bool writing = false;
  try {
    overrides.push_back(seed_override(seed));
    const ScenePtr scene = compile(document, overrides);
    result.row.params = param_texts(*scene);
    Session simulation(scene);
    std::optional<Error> failure;
    if (OutputOptions own = outputs_of_seed(outputs, seed); own.paths().empty()) {
      failure = run_to_end(simulation);
    } else {
      SeedTables tables{.seed = seed};
      for (const std::string& path : shared_tables(outputs)) tables.rows[path];
      own.seed_tables = &tables;
      SessionSource source(simulation, own.contacts);
      writing = true;
      copy_frames(source, *open_outputs(own, source.info()));
      result.row.file = own.paths().front();
      result.tables = std::move(tables.rows);
      failure = source.failure;
    }
    result.row.digest = hex(simulation.summary().digest);
    result.row.frames = std::to_string(simulation.summary().last_frame);
    for (const double value : simulation.view().probes.values())
      result.row.finals.push_back(std::isnan(value) || failure ? "" : shortest(value));
    const ExpectationResults judgement = simulation.judgement();
    for (const Failure& failed : judgement.failures) {
      if (result.row.failed.empty() || result.row.failed.back() != failed.name)
        result.row.failed.push_back(failed.name);
    }
    result.row.skipped = judgement.skipped;
    if (!judgement.failures.empty()) set_outcome(result, Exit::failed, judgement.failures.front().diagnostic);
    if (failure) set_error(result, *failure);
    ensure(result.exit != Exit::ok || !judgement.verdict().failed(), "a seed that failed is listed as ok");
  } catch (const Error& error) {
    set_error(result, error);
    result.outputs_failed = writing;
  }
  return result;
}

}  // namespace restep
