#pragma once

#include "results/judgement.hpp"
#include "sim/run.hpp"

namespace restep {

// Judges those that are due in this frame.
void judge_expectations(Run& run);
// The results if the run ends after `last_judged`. That is the frame before the current one if the run broke in it.
Judgement sum_up_expectations(const Run& run, FrameNumber last_judged);

}  // namespace restep
