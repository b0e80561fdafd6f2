#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "measure/trial.hpp"

namespace restep {

struct Timing {
  Trial trial;
  std::vector<double> samples;  // As in Cost.
  std::vector<float> frames;    // The least milliseconds that each step took.
  std::optional<JobFailure> breakdown;
};

// Adds a sample to each timing that hasn't broken down, in every round. The trials take turns, one process at a time,
// so that a busy spell slows them all alike.
void time_trials(std::span<Timing> timings, std::int64_t rounds, const TrialRunner& runner);

// Refuses a scene with no step.
void check_has_steps(const Scene& scene, const std::string& path);

// The processor and the engine: timings from two different ones can't be compared.
std::string this_machine();

}  // namespace restep
