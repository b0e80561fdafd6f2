#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/shared_options.hpp"
#include "run/controller.hpp"
#include "run/session.hpp"

namespace restep {

// What `run` and `resume` share.
struct PlayOptions {
  std::string frames;
  OutputOptions outputs;
  std::string json;
  std::string snapshot;
  bool is_output_taken = false;  // Standard output, by `--controller -`.
  std::optional<std::int64_t> snapshot_at;
  std::optional<double> snapshot_seconds;
};

Options play_options(PlayOptions& options);
// To the simulation's end. `inputs` are the files that no output may replace; the first names the run.
Exit play(Session& simulation, PlayOptions options, const Strings& inputs, Controller* controller = nullptr);

Node summary_node(const std::string& scene, const RunEnd& end, const ExpectationResults& judgement);
std::string summary_line(const std::string& scene, const RunEnd& end);

}  // namespace restep
