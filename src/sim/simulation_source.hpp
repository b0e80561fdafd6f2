#pragma once

#include <optional>
#include <utility>

#include "sim/chronicle.hpp"
#include "sim/simulation.hpp"
#include "trace/stream.hpp"

namespace restep {

RunInfo run_info(const Scene& scene, FrameNumber first_frame);

// A simulation's frames, from the one that it is at. If the run breaks they end there, and `failure` says why.
class SimulationSource : public FrameSource {
 public:
  explicit SimulationSource(Simulation& simulation, bool lists_contacts = false)
      : simulation_(simulation), info_(run_info(*simulation.scene(), simulation.number())) {
    info_.last_frame = simulation.last_frame();
    info_.rate = simulation.run().rate;
    info_.has_contacts = lists_contacts && !simulation.scene()->program;
    if (simulation.scene()->program)
      info_.recorded_fields = static_cast<std::uint8_t>(simulation.run().reported_fields);
  }

  const RunInfo& info() const override { return info_; }
  const Frame* next() override;
  const Frame* next_past_end() override;
  const EntityTable& entities() const override { return entities_; }
  RunEnd end() const override;

  std::optional<Error> failure;

 private:
  Simulation& simulation_;
  RunInfo info_;
  EntityTable entities_;
  Chronicle chronicle_;
  bool started_ = false;
  std::optional<RunEnd> end_;  // Set once the run goes past it.
};

// A new run of a scene, as a source.
class SceneSource : private Simulation, public SimulationSource {
 public:
  explicit SceneSource(ScenePtr scene, const RunOptions& options = {})
      : Simulation(std::move(scene), options), SimulationSource(static_cast<Simulation&>(*this)) {}
};

}  // namespace restep
