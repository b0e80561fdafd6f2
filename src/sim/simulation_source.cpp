#include "sim/simulation_source.hpp"

#include <fmt/format.h>

#include <algorithm>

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
  info.input_count = static_cast<std::uint32_t>(scene.inputs.list.size());
  info.variable_count = static_cast<std::uint32_t>(std::ranges::count(scene.probes, ProbeRole::variable, &Probe::role));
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
  Frame& frame = simulation_.describe_frame(first);
  if (info_.has_contacts) frame.contacts = simulation_.run().world.contact_points();
  chronicle_.add_notes(simulation_.run(), frame.notes);
  // Some expectations can fail only as the run ends.
  for (const Diagnostic& late : simulation_.at_end()
                                    ? simulation_.run().expectations.failures_at_end(simulation_.judgement())
                                    : std::vector<Diagnostic>())
    frame.notes.push_back({.type = NoteType::failure, .text = late.message});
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
