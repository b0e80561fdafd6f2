#include "run/session_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "run/platform.hpp"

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

SessionSource::SessionSource(Session& session, bool lists_contacts)
    : session_(session), info_(run_info(*session.scene(), session.number())) {
  info_.last_frame = session.last_frame();
  info_.has_contacts = lists_contacts;
  session.driver_->describe_run(info_);
}

const Frame* SessionSource::next() {
  const bool first = !std::exchange(started_, true);
  if (!first) {
    if (session_.at_end() || failure) return nullptr;
    try {
      session_.advance();
    } catch (const Error& error) {
      failure = error;
      return nullptr;
    }
  }
  Frame& frame = session_.describe_frame(first);
  session_.driver_->annotate(frame, info_.has_contacts);
  const Expectations& expectations = session_.expectations();
  for (const std::size_t index : expectations.just_failed())
    frame.notes.push_back({.type = NoteType::failure, .text = expectations.failure_message(index).message});
  // Some expectations can fail only as the run ends.
  if (session_.at_end()) {
    for (const Diagnostic& late : expectations.failures_at_end(session_.judgement()))
      frame.notes.push_back({.type = NoteType::failure, .text = late.message});
  }
  entities_.advance(frame);
  return &frame;
}

const Frame* SessionSource::next_past_end() {
  if (failure || session_.view().has_stopped || info_.recorded_fields || session_.number() >= limit::frames)
    return nullptr;
  end_ = end();
  try {
    session_.advance();
  } catch (const Error&) {
    return nullptr;  // The scene never promised to work out here.
  }
  const Frame& frame = session_.describe_frame(false);
  entities_.advance(frame);
  return &frame;
}

RunEnd SessionSource::end() const {
  if (end_) return *end_;
  RunEnd end = session_.summary();
  if (failure) end.failure = failure->what();
  return end;
}

}  // namespace restep
