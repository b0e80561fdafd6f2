#include "sim/figures.hpp"

#include <tuple>
#include <utility>
#include <vector>

#include "scene/shapes.hpp"
#include "sim/run.hpp"

namespace restep {

namespace {

// Rounded to float, since the low bytes of a double would only fill the trace.
Outline scaled(Outline::Form form, Points points, double radius, const Pose& pose, double scale) {
  for (Vec& point : points) {
    const Vec placed = pose.to_world(point) * scale;
    point = {static_cast<float>(placed.x), static_cast<float>(placed.y)};
  }
  return {.form = form, .points = std::move(points), .radius = static_cast<float>(radius * scale)};
}

std::vector<Outline> outlines_of(const Shape& shape, const Pose& pose, const Run& run) {
  using Form = Outline::Form;
  const double up = run.scene.world.up();
  if (shape.type == ShapeType::plane) return {scaled(Form::plane, {{}, {0, up}}, 0, pose, run.scale())};
  if (shape.type == ShapeType::polygon)
    return {scaled(Form::polygon, shape.hull ? convex_hull(shape.points) : shape.points, 0, pose, run.scale())};
  std::vector<Outline> outlines;
  if (is_terrain(shape.type)) {
    for (Points& points : line_runs(shape, up))
      outlines.push_back(scaled(Form::line, std::move(points), 0, pose, run.scale()));
  } else {
    for (const Convex& piece : solid_pieces(shape)) outlines.push_back(outline_of(piece.placed(pose), run.scale()));
  }
  return outlines;
}

}  // namespace

Outline outline_of(const Convex& convex, double scale) {
  const Outline::Form thin = convex.count == 2 && convex.radius == 0 ? Outline::Form::line : Outline::Form::round;
  return scaled(convex.count > 2 ? Outline::Form::polygon : thin, {convex.core().begin(), convex.core().end()},
                convex.radius, {}, scale);
}

Figure figure_of(const Run& run, Id id) {
  const Registry& things = run.things;
  Figure figure{
      .id = id, .kind = things.kind(id), .name = things.name(id), .tags = things.tags(id), .body = things.owner(id)};
  if (!things.exists(id)) return figure;
  if (figure.kind == Kind::body) {
    const BodyReading body = run.world.body(id);
    figure.motion = body.motion;
    figure.mass = static_cast<float>(body.mass);
    figure.enabled = body.enabled;
  } else if (figure.kind == Kind::collider) {
    const auto& collider = things.get<Collider>(id);
    figure.enabled = collider.enabled;
    figure.sensor = collider.sensor;
    figure.one_way = collider.one_way;
    figure.outlines = outlines_of(collider.shape, pose_of(collider), run);
  } else if (figure.kind == Kind::character) {
    const auto& character = things.get<Character>(id);
    figure.motion = Motion::kinematic;
    figure.mass = static_cast<float>(character.mass);
    figure.outlines = outlines_of(collider_of(character).shape, {}, run);
  } else if (figure.kind == Kind::joint) {
    const JointReading joint = run.world.joint(id);
    std::tie(figure.body, figure.other) = run.world.bodies_of(id);
    figure.enabled = things.get<Joint>(id).enabled;
    figure.outlines = {scaled(Outline::Form::line, {joint.local_anchor_a, joint.local_anchor_b}, 0, {}, run.scale())};
  } else if (figure.kind == Kind::area) {
    const auto& area = things.get<Area>(id);
    figure.enabled = area.enabled;
    figure.outlines = outlines_of(area.shape, Pose::at(area.position, area.angle), run);
  }
  return figure;
}

}  // namespace restep
