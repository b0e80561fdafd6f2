#include "sim/simulation_source.hpp"

#include <fmt/format.h>

#include "sim/platform.hpp"

namespace restep {

RunInfo run_info(const Scene& scene, FrameNumber first_frame) {
  RunInfo info{.sources = scene.sources,
               .platform = this_platform(),
               .description = scene.header.description,
               .rate = scene.solver.rate,
               .units_per_meter = scene.world.units_per_meter,
               .y_down = scene.world.y_axis == YAxis::down,
               .params = scene.params,
               .first_frame = first_frame,
               .last_frame = scene.last_frame};
  for (const auto& [name, values] : scene.list_params) {
    for (std::size_t i = 0; i < values.size(); ++i) info.params.emplace_back(fmt::format("{}[{}]", name, i), values[i]);
  }
  for (const Probe& probe : scene.probes) info.probes.push_back(probe.name);
  for (const auto& material : scene.materials) info.materials.push_back(material.first);
  return info;
}

const Frame* SimulationSource::next() {
  const bool first = !std::exchange(started_, true);
  if (!first) {
    if (simulation_.at_end() || failure) return nullptr;
    try {
      simulation_.advance();
    } catch (const Error& error) {
      failure = error;
      return nullptr;
    }
  }
  const Frame& frame = simulation_.describe_frame(first);
  entities_.advance(frame);
  return &frame;
}

const Frame* SimulationSource::next_past_end() {
  if (failure || simulation_.run().has_stopped || info_.recorded_fields || simulation_.number() >= limit::frames)
    return nullptr;
  end_ = end();
  try {
    simulation_.advance();
  } catch (const Error&) {
    return nullptr;  // The scene never promised to work out here.
  }
  const Frame& frame = simulation_.describe_frame(false);
  entities_.advance(frame);
  return &frame;
}

RunEnd SimulationSource::end() const {
  if (end_) return *end_;
  RunEnd end = simulation_.summary();
  if (failure) end.failure = failure->what();
  return end;
}

}  // namespace restep
