#pragma once

#include "results/measurement.hpp"

namespace restep {

// Refuses a requirement or an objective that a row with these settings couldn't answer. Fills in `asked_names`.
void check_expressions(SweepReport& report, const Node& settings);

// Works out each row's cost, objective and requirements, and the recommended row unless this is one shard of several.
void rank_rows(SweepReport& report);

}  // namespace restep
