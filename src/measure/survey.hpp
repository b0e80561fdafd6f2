#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "results/measurement.hpp"
#include "run/session.hpp"

namespace restep {

// What an untimed run shows.
struct Survey {
  std::uint64_t digest = 0;
  FrameNumber frames = 0;
  Workload workload;
  Accuracy accuracy;  // Without the position error, which takes a second run.
  ExpectationResults judgement;
  std::vector<std::pair<std::string, double>> values;  // Of the probes and variables at the last frame.
};

template <class Archive>
void transfer(Archive& archive, Survey& s) {
  archive(s.digest, s.frames, s.workload, s.accuracy, s.judgement, s.values);
}

// The accuracy is that of the frames from `from` on, and `watch` sees each of those.
Survey survey_scene(const ScenePtr& scene, FrameNumber from = 0, const std::function<void(Session&)>& watch = {});

}  // namespace restep
