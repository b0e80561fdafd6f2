#include "measure/survey.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "driver/probes.hpp"
#include "driver/runtime_context.hpp"

namespace restep {

namespace {

class WorkloadGauge {
 public:
  void add(const Run& run) {
    std::uint64_t bodies = 0;
    run.world.for_each_body([&](const BodyInfo& body) {
      ++bodies;
      if (body.motion == Motion::fixed || !body.enabled) return;
      ++movable_;
      if (body.awake) ++awake_;
    });
    most_bodies_ = std::max(most_bodies_, bodies);
    contacts_ += world_property(run, "contacts");
    ++frames_;
  }
  Workload result() const {
    return {.bodies = most_bodies_, .contacts = contacts_ / frames_, .awake = awake_ / std::max(movable_, 1.0)};
  }

 private:
  std::uint64_t most_bodies_ = 0;
  double frames_ = 0;
  double movable_ = 0;
  double awake_ = 0;
  double contacts_ = 0;
};

class AccuracyGauge {
 public:
  void add(const Run& run) {
    const double energy = world_property(run, "energy");
    if (!first_energy_) first_energy_ = energy;
    worst_.energy_gain = std::fmax(worst_.energy_gain, energy - *first_energy_);
    worst_.max_penetration = std::fmax(worst_.max_penetration, world_property(run, "max_penetration"));
    worst_.max_joint_error = std::fmax(worst_.max_joint_error, world_property(run, "max_joint_error"));
  }
  Accuracy result() const { return worst_; }

 private:
  Accuracy worst_;
  std::optional<double> first_energy_;
};

}  // namespace

Survey survey_scene(const ScenePtr& scene, FrameNumber from, const std::function<void(Session&)>& watch) {
  WorkloadGauge workload;
  AccuracyGauge accuracy;
  Session simulation(scene);
  for (;; simulation.advance()) {
    if (simulation.number() > 0) workload.add(simulation.run());
    if (simulation.number() >= from) {
      accuracy.add(simulation.run());
      if (watch) watch(simulation);
    }
    if (simulation.at_end()) break;
  }
  return {.digest = simulation.digest(),
          .frames = simulation.number(),
          .workload = workload.result(),
          .accuracy = accuracy.result(),
          .judgement = simulation.judgement(),
          .values = final_values(simulation.view())};
}

}  // namespace restep
