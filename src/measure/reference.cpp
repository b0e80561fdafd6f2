#include "measure/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>

namespace restep {

namespace {

double seconds_of(const Session& simulation) {
  return static_cast<double>(simulation.number()) / simulation.scene()->solver.rate;
}

PositionSample sample_positions(Session& simulation) {
  const Frame& frame = simulation.frame();
  const Run& run = simulation.run();
  PositionSample moment{.seconds = seconds_of(simulation)};
  for (std::size_t i = 0; i < frame.ids.size(); ++i) {
    if (run.world.body(frame.ids[i]).motion == Motion::fixed) continue;
    const auto& values = frame.states[i].values;
    moment.places.push_back(
        {.name_hash = run.entities.name_hash(frame.ids[i]), .x = values[BodyState::x], .y = values[BodyState::y]});
  }
  std::ranges::sort(moment.places, {}, &PositionSample::Place::name_hash);
  return moment;
}

// A long or large run is thinned, so that a reference stays within some tens of megabytes.
FrameNumber frames_between_moments(const Scene& scene, FrameNumber from) {
  const std::int64_t moments = std::clamp<std::int64_t>(2'000'000 / (std::ssize(scene.bodies) + 1), 10, 2000);
  return (scene.last_frame - from) / moments + 1;
}

void visit_frames(const ScenePtr& scene, const std::function<void(Session&)>& visit) {
  Session simulation(scene);
  for (visit(simulation); !simulation.at_end(); visit(simulation)) simulation.advance();
}

}  // namespace

Reference record_reference(const ScenePtr& scene, FrameNumber from, const LevelReader& read_level) {
  Reference reference;
  const FrameNumber stride = frames_between_moments(*scene, from);
  visit_frames(scene, [&](Session& simulation) {
    if (simulation.number() >= from && (scene->last_frame - simulation.number()) % stride == 0)
      reference.moments.push_back(sample_positions(simulation));
  });

  try {
    Deviation deviation(reference);
    visit_frames(load_scene(scene->sources, read_level, Perturbation::nudge),
                 [&](Session& simulation) { deviation.add(simulation); });
    reference.chaos = deviation.result();
  } catch (const Error& error) {
    reference.chaos_error = fmt::format("nudged by one bit, it broke {}", error.what());
  }
  return reference;
}

void Deviation::add(Session& simulation) {
  constexpr double same_time = 1e-7;
  const double now = seconds_of(simulation);
  while (!moments_.empty() && moments_.front().seconds < now - same_time) moments_ = moments_.subspan(1);
  if (moments_.empty() || moments_.front().seconds > now + same_time) return;
  compared_ = compared_ || now > 0;
  const std::vector<PositionSample::Place>& expected = moments_.front().places;
  for (const PositionSample::Place& place : sample_positions(simulation).places) {
    const auto other = std::ranges::lower_bound(expected, place.name_hash, {}, &PositionSample::Place::name_hash);
    if (other == expected.end() || other->name_hash != place.name_hash) continue;
    const Vec apart = Vec{place.x, place.y} - Vec{other->x, other->y};
    squares_ += dot(apart, apart);
    ++count_;
  }
}

double Deviation::result() const { return compared_ ? std::sqrt(squares_ / std::max(count_, 1.0)) : NAN; }

}  // namespace restep
