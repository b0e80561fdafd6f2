#pragma once

#include <vector>

#include "results/measurement.hpp"

namespace restep {

// There must be a sample.
Cost cost_of(std::vector<double> samples);
// `milliseconds[i]` is the time of the step that led to frame i + 1. There must be one.
FrameTimes frame_times_of(std::vector<float> milliseconds);
// `limit` is a share. A regression is beyond both that and the noise.
BaselineChange change_between(const Cost& before, const Cost& now, double limit);

}  // namespace restep
