#pragma once

#include "results/measurement.hpp"

namespace restep {

// Refuses one that isn't an expression over a row with these settings.
void check_requirements(const Strings& requirements, const Node& settings);

// Works out all that follows from the rows' samples and errors: their costs, the Pareto front, which of them meet the
// requirements and, unless this is only a shard, the recommendation.
void rank_rows(SweepReport& report);

}  // namespace restep
