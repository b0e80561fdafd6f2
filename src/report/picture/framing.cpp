#include "report/picture/framing.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace restep {

namespace {

struct Extents {
  Bounds scenery;  // Static bodies and areas.
  Bounds start;    // Moving bodies, in the first frame that has any.
  Bounds travel;   // Moving bodies, in all frames.
};

void add_outlines(Bounds& bounds, const EntityInfo& entity, const Pose& pose) {
  for (const Outline& outline : entity.outlines) {
    for (const Vec point : outline.points) {
      const Vec place = pose.to_world(point);
      if (std::isfinite(place.x + place.y + outline.radius)) bounds.add(place, outline.radius);
      if (outline.form == Outline::Form::plane) break;
    }
  }
}

void add_extents(Extents& extents, const Frame& frame, const EntityTable& entities) {
  const bool has_outlines =
      std::ranges::any_of(entities.all(), [](const EntityInfo* e) { return !e->outlines.empty(); });
  for (const EntityInfo* entity : entities.all()) {
    if (entity->kind == Kind::area) add_outlines(extents.scenery, *entity, {});
    // A table's bodies have no outlines.
    if (const auto pose =
            entity->kind == Kind::body && entity->motion != Motion::fixed ? pose_in(frame, entity->id) : std::nullopt) {
      if (std::isfinite(pose->origin.x + pose->origin.y) && !has_outlines) extents.travel.add(pose->origin, 0.5);
    }
    if (entity->kind != Kind::collider && entity->kind != Kind::character) continue;
    const Id body = entity->kind == Kind::collider ? entity->body : entity->id;
    if (const auto pose = pose_in(frame, body))
      add_outlines(entities[body].motion == Motion::fixed ? extents.scenery : extents.travel, *entity, *pose);
  }
  if (extents.start.empty()) extents.start = extents.travel;
}

Extents measure_extents(const Recording& recording) {
  constexpr std::uint64_t enough_frames = 200;
  const std::uint64_t stride = recording.frames() / enough_frames + 1;
  Extents extents;
  TraceReader run = recording.play();
  for (std::uint64_t seen = 0; const Frame* frame = run.next();) {
    if (frame->has_poses && (seen++ % stride == 0 || frame->number == recording.last_frame()))
      add_extents(extents, *frame, run.entities());
  }
  return extents;
}

double longer_side(const Bounds& bounds) {
  return std::max(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y);
}

Bounds common_part(const Bounds& a, const Bounds& b) {
  if (!a.overlaps(b)) return {};
  return {.low = {std::max(a.low.x, b.low.x), std::max(a.low.y, b.low.y)},
          .high = {std::min(a.high.x, b.high.x), std::min(a.high.y, b.high.y)}};
}

}  // namespace

std::optional<Pose> pose_in(const Frame& frame, Id body) {
  const auto found = std::ranges::lower_bound(frame.ids, body);
  if (found == frame.ids.end() || *found != body) return std::nullopt;
  const auto& values = frame.states[static_cast<std::size_t>(found - frame.ids.begin())].values;
  return Pose::at({values[BodyState::x], values[BodyState::y]}, values[BodyState::angle]);
}

Bounds frame_the_action(const Recording& recording, const PictureOptions& options, const Recording* expected) {
  if (options.view) return *options.view;
  Extents extents = measure_extents(recording);
  if (expected != nullptr) {
    const Extents other = measure_extents(*expected);
    for (const auto part : {&Extents::scenery, &Extents::start, &Extents::travel}) {
      if (!(other.*part).empty()) (extents.*part).add(other.*part);
    }
  }
  for (const Vec& square : options.map.squares) extents.travel.add(square, options.map.square);
  for (const ReachMap::Mark& mark : options.map.marks) extents.travel.add(mark.place, options.map.square);
  const TraceReader run = recording.play();
  Bounds action = extents.travel;
  if (!extents.scenery.empty() && !action.empty()) {
    // What falls off the level, and a floor far wider than the action, would each shrink the rest to a dot.
    Bounds level = extents.scenery;
    level.add(extents.start);
    const double fall = longer_side(level) / 4;
    if (run.info().y_down) {
      action.high.y = std::min(action.high.y, level.high.y + fall);
    } else {
      action.low.y = std::max(action.low.y, level.low.y - fall);
    }
    action.add(common_part(extents.scenery, action.grown(longer_side(action) / 5)));
  }
  if (action.empty()) action = extents.scenery;
  if (action.empty()) action.add(Vec{}, 5 * run.info().units_per_meter);
  // A map is also about what wasn't reached, unless the level is far larger.
  if (!options.map.squares.empty() && !extents.scenery.empty()) {
    const Bounds near = common_part(extents.scenery, action.grown(2 * longer_side(action)));
    if (!near.empty()) action.add(near);
  }
  return action.grown(std::max(longer_side(action) * 0.04, 0.05 * run.info().units_per_meter));
}

}  // namespace restep
