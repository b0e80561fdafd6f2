#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "measure/trial.hpp"
#include "results/measurement.hpp"

namespace restep {

constexpr std::int64_t usual_sweep_runs = 5;

struct SweepRequest {
  Strings scenes;
  Strings overrides;
  Strings variations;
  Strings reference;  // If empty, 32 substeps.
  Strings requirements;
  std::string minimize;
  std::string maximize;
  bool writes_files = false;
  std::string from;
  std::optional<std::int64_t> runs;
  Shard shard;
};

// The runs of one shard, all of which are known to load.
struct SweepPlan {
  SweepReport report;                     // Its rows have only their numbers and settings.
  std::vector<Trial> trials;              // Row by row, one for each scene.
  std::vector<Trial> references;          // None unless their figures are asked for.
  std::vector<std::size_t> reference_of;  // For each trial.
  std::string from;
  std::int64_t runs = 0;  // Timed ones: none unless the cost is asked for.
  Strings inputs;         // Every file that was read.

  std::uint64_t run_count() const { return references.size() + trials.size() * static_cast<std::uint64_t>(1 + runs); }
};

SweepPlan plan_sweep(const SweepRequest& request, const LevelReader& read_level);

// The frame that --from names in this scene.
FrameNumber first_measured_frame(const std::string& from, const Scene& scene);

}  // namespace restep
