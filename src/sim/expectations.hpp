#pragma once

#include "results/judgement.hpp"
#include "sim/run.hpp"

namespace restep {

// Judges those that are due in this frame.
void judge_expectations(Run& run);
// As they stand if the run ends now.
Judgement sum_up_expectations(const Run& run);

}  // namespace restep
