#include "report/dump/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"
#include "model/selector.hpp"

namespace restep {

namespace {

// A display frame this near to a simulated one, in frames, is that one: rounding must not blend exact values.
constexpr double same_instant = 1e-6;

}  // namespace

Sampler::Sampler(const OutputOptions& options, const RunInfo& info)
    : bodies_(options.bodies.empty() ? info.kept_bodies : options.bodies),
      every_(options.every),
      from_(std::max(options.from.value_or(0), info.first_frame)),
      to_(options.to.value_or(limit::frames)),
      fps_(options.fps),
      rate_(info.rate) {
  if (fps_) next_display_frame_ = std::llround(std::ceil((static_cast<double>(from_) - same_instant) * *fps_ / rate_));
  next_display_frame_ = std::max<FrameNumber>(next_display_frame_, 0);
}

void Sampler::add(const Frame& frame, const EntityTable& entities, const Receiver& receive) {
  entities_changed_ = entities_changed_ || !frame.entities.empty();
  if (!covers(frame.number) || (frame.number - from_) % every_ != 0) return;
  if (!frame.has_poses) {
    if (fps_) refuse("--fps blends neighbouring frames, and this trace has no poses for frame {}", frame.number);
    return;
  }
  if (fps_) std::swap(earlier_, latest_);
  select(frame, entities);
  if (fps_) {
    resample(receive);
  } else {
    receive(latest_);
  }
}

void Sampler::select(const Frame& frame, const EntityTable& entities) {
  if (entities_changed_ || frame.ids != known_ids_) {
    entities_changed_ = false;
    known_ids_ = frame.ids;
    chosen_.clear();
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
      const EntityInfo& entity = entities[frame.ids[i]];
      if (bodies_.empty() ? entity.motion != Motion::fixed : any_matches(bodies_, entity.name, entity.tags))
        chosen_.push_back(i);
    }
  }
  latest_.frame = frame.number;
  latest_.time = static_cast<double>(frame.number) / rate_ + frame.time_shift;
  latest_.position = static_cast<double>(frame.number) + frame.time_shift * rate_;
  latest_.probes = frame.probes;
  latest_.ids.resize(chosen_.size());
  latest_.states.resize(chosen_.size());
  for (std::size_t i = 0; i < chosen_.size(); ++i) {
    latest_.ids[i] = frame.ids[chosen_[i]];
    latest_.states[i] = frame.states[chosen_[i]];
  }
}

void Sampler::resample(const Receiver& receive) {
  const double fps = fps_.value_or(rate_);
  for (;; ++next_display_frame_) {
    const auto display_frame = static_cast<double>(next_display_frame_);
    const double behind = latest_.position - display_frame * rate_ / fps;
    if (behind < -same_instant) return;
    if (behind <= same_instant || latest_.frame == from_) {
      blended_ = latest_;
    } else {
      blend(1 - behind / (latest_.position - earlier_.position));
    }
    blended_.frame = next_display_frame_;
    blended_.time = display_frame / fps;
    receive(blended_);
  }
}

// What exists, and whether it is awake, goes by the earlier frame. A body that is about to go stands still.
void Sampler::blend(double share) {
  blended_ = earlier_;
  for (std::size_t i = 0, later = 0; i < blended_.ids.size(); ++i) {
    while (later < latest_.ids.size() && latest_.ids[later] < blended_.ids[i]) ++later;
    if (later == latest_.ids.size() || latest_.ids[later] != blended_.ids[i]) continue;
    for (std::size_t field = 0; field < BodyState::awake; ++field) {
      float& value = blended_.states[i].values[field];
      value = static_cast<float>(std::lerp(double{value}, double{latest_.states[later].values[field]}, share));
    }
  }
  for (std::size_t i = 0; i < blended_.probes.size(); ++i)
    blended_.probes[i] = std::lerp(blended_.probes[i], latest_.probes[i], share);
}

}  // namespace restep
