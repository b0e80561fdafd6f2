#include "driver/entity_info.hpp"

#include <tuple>
#include <utility>
#include <vector>

#include "base/toml.hpp"
#include "driver/run_view.hpp"
#include "scene/spec/shapes.hpp"
#include "scene/write/spec_tables.hpp"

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

std::vector<Outline> outlines_of(const Shape& shape, const Pose& pose, const RunView& run) {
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

EntityInfo entity_info(const RunView& run, Id id) {
  const Registry& entities = run.entities;
  EntityInfo entity{.id = id,
                    .kind = entities.kind(id),
                    .name = entities.name(id),
                    .tags = entities.tags(id),
                    .body = entities.owner(id)};
  if (!entities.exists(id)) return entity;
  if (entity.kind == Kind::body) {
    const BodyInfo body = run.body(id);
    entity.motion = body.motion;
    entity.mass = static_cast<float>(body.mass);
    entity.enabled = body.enabled;
  } else if (entity.kind == Kind::collider) {
    const auto& collider = entities.get<Collider>(id);
    entity.enabled = collider.enabled;
    entity.sensor = collider.sensor;
    entity.one_way = collider.one_way;
    entity.outlines = outlines_of(collider.shape, pose_of(collider), run);
  } else if (entity.kind == Kind::character) {
    const auto& character = entities.get<Character>(id);
    entity.motion = Motion::kinematic;
    entity.mass = static_cast<float>(character.mass);
    entity.outlines = outlines_of(collider_of(character).shape, {}, run);
  } else if (entity.kind == Kind::joint) {
    const JointInfo joint = run.joint(id);
    std::tie(entity.body, entity.other) = run.bodies_of(id);
    entity.enabled = entities.get<Joint>(id).enabled;
    entity.detail = word(entities.get<Joint>(id).type);
    entity.outlines = {scaled(Outline::Form::line, {joint.local_anchor_a, joint.local_anchor_b}, 0, {}, run.scale())};
    if (const auto& spec = entities.get<Joint>(id); spec.type == JointType::pulley)
      entity.outlines.push_back(scaled(Outline::Form::line, {spec.ground_a, spec.ground_b}, 0, {}, run.scale()));
  } else if (entity.kind == Kind::area) {
    const auto& area = entities.get<Area>(id);
    entity.enabled = area.enabled;
    entity.outlines = outlines_of(area.shape, Pose::at(area.position, area.angle), run);
    const Area effects_alone{.force = area.force,
                             .attract = area.attract,
                             .drag = area.drag,
                             .angular_drag = area.angular_drag,
                             .fluid_density = area.fluid_density};
    Strings effects;
    for (const Node keys = changed_keys(effects_alone, Area(), run.scale()); const Node& effect : keys.items)
      effects.push_back(effect.key + " = " + toml_value(effect));
    entity.detail = join(effects, "; ");
  } else {
    entity.detail = word(entities.query(id).search.type);
  }
  return entity;
}

}  // namespace restep
