#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "geometry/fracture.hpp"
#include "scene/spec/shapes.hpp"
#include "sim/life_cycle.hpp"
#include "sim/run.hpp"

namespace restep {

namespace {

// A body's solid colliders as polygons in its frame, and how much each weighs for its area.
struct FractureSource {
  std::vector<Collider> colliders;
  std::vector<double> weights;
  Fragment whole;

  Moments moments_of(const Fragment& fragment) const {
    Moments moments;
    for (const FragmentPolygon& polygon : fragment)
      moments.add(polygon_moments(polygon.points), weights[polygon.source]);
    return moments;
  }
};

FractureSource fracture_source(const Run& run, Id body) {
  FractureSource source;
  for (const Id id : run.entities.colliders_of(body)) {
    const auto& collider = run.entities.get<Collider>(id);
    if (!has_mass(collider)) continue;
    constexpr int sides = 16;
    for (const Convex& piece : solid_pieces(collider.shape))
      source.whole.push_back(
          {.points = piece.placed(pose_of(collider)).polygon(sides), .source = source.colliders.size()});
    source.colliders.push_back(collider);
    source.weights.push_back(surface_of(collider, run.scene).density);
  }
  // Each piece needs some mass, even one cut from a weightless collider.
  const double heaviest = source.weights.empty() ? 0 : std::ranges::max(source.weights);
  for (double& weight : source.weights) weight = heaviest > 0 ? std::max(weight / heaviest, 1e-3) : 1;
  return source;
}

std::vector<Collider> colliders_for(const Fragment& fragment, const FractureSource& source, Vec center) {
  std::vector<Collider> colliders;
  const auto add = [&](std::size_t index, Shape shape) {
    Collider& collider = colliders.emplace_back(source.colliders[index]);
    collider.shape = std::move(shape);
    collider.name.clear();
    collider.tags.clear();
    collider.offset = {};
    collider.offset_angle = 0;
  };
  for (const FragmentPolygon& polygon : fragment) {
    Points points = polygon.points;
    for (Vec& point : points) point -= center;
    if (decompose(points).problem == nullptr)
      add(polygon.source, {.type = ShapeType::polygon, .points = std::move(points)});
  }
  if (colliders.empty()) add(fragment[0].source, {.type = ShapeType::circle, .radius = limit::extent / 2});
  return colliders;
}

}  // namespace

void break_body(Run& run, Id body) {
  const Body spec = run.entities.get<Body>(body);
  const BodyInfo now = run.world.body(body);
  const FractureSource source = fracture_source(run, body);
  if (source.whole.empty()) return;
  const Moments total = source.moments_of(source.whole);
  remove_entity(run, body, {});
  run.events.push_back({.type = EventType::body_break, .a = body});
  int number = 0;
  for (const Fragment& fragment : fracture(source.whole, static_cast<int>(spec.pieces))) {
    const Moments moments = source.moments_of(fragment);
    if (moments.area <= 0) continue;
    const double mass_per_weight = now.mass / total.area;
    Body piece{.position = now.pose.to_world(moments.centroid),
               .angle = now.angle,
               .velocity = now.velocity + perpendicular(now.pose.turn(moments.centroid - total.centroid)) * now.omega,
               .angular_velocity = now.omega,
               .mass = moments.area * mass_per_weight,
               .center_of_mass = Vec{},
               .inertia = moments.inertia * mass_per_weight,
               .linear_damping = spec.linear_damping,
               .angular_damping = spec.angular_damping,
               .gravity_scale = spec.gravity_scale,
               .bullet = spec.bullet,
               .can_sleep = spec.can_sleep};
    while (piece.name.empty() || run.entities.find(piece.name) != no_id)
      piece.name = fmt::format("{}_piece_{}", spec.name, number++);
    spawn_body(run, {.body = std::move(piece), .colliders = colliders_for(fragment, source, moments.centroid)});
  }
}

}  // namespace restep
