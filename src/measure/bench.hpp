#pragma once

#include <cstdint>
#include <optional>

#include "measure/trial.hpp"
#include "results/measurement.hpp"

namespace restep {

struct BenchPlan {
  Strings scenes;
  Strings overrides;
  std::int64_t runs = 0;
  std::int64_t warmup = 0;
  std::optional<BenchReport> baseline;  // Its rows need only their scenes, digests and samples.
  double max_regression = 0;            // A share.

  // Unless a regression has to be confirmed.
  std::uint64_t run_count() const { return scenes.size() * static_cast<std::uint64_t>(1 + warmup + runs); }
};

BenchReport run_bench(const BenchPlan& plan, const TrialRunner& runner);

}  // namespace restep
