#pragma once

#include "measure/sweep_plan.hpp"

namespace restep {

// `processes` share the accuracy runs. The timed runs have the machine to themselves.
SweepReport run_sweep(const SweepPlan& plan, int processes, const TrialRunner& runner);

}  // namespace restep
