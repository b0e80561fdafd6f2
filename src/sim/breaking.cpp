#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "geometry/fracture.hpp"
#include "scene/shapes.hpp"
#include "sim/life_cycle.hpp"
#include "sim/run.hpp"

namespace restep {

namespace {

// A body's solid colliders as polygons in its frame, and how much each weighs for its area.
struct Stock {
  std::vector<Collider> colliders;
  std::vector<double> weights;
  Fragment whole;

  Moments moments_of(const Fragment& fragment) const {
    Moments moments;
    for (const Splinter& splinter : fragment) moments.add(polygon_moments(splinter.points), weights[splinter.source]);
    return moments;
  }
};

Stock stock_of(const Run& run, Id body) {
  Stock stock;
  for (const Id id : run.things.colliders_of(body)) {
    const auto& collider = run.things.get<Collider>(id);
    if (!has_mass(collider)) continue;
    constexpr int sides = 16;
    for (const Convex& piece : solid_pieces(collider.shape))
      stock.whole.push_back(
          {.points = piece.placed(pose_of(collider)).polygon(sides), .source = stock.colliders.size()});
    stock.colliders.push_back(collider);
    stock.weights.push_back(surface_of(collider, run.scene).density);
  }
  // Each piece needs some mass, even one cut from a weightless collider.
  const double heaviest = stock.weights.empty() ? 0 : std::ranges::max(stock.weights);
  for (double& weight : stock.weights) weight = heaviest > 0 ? std::max(weight / heaviest, 1e-3) : 1;
  return stock;
}

std::vector<Collider> colliders_for(const Fragment& fragment, const Stock& stock, Vec center) {
  std::vector<Collider> colliders;
  const auto add = [&](std::size_t source, Shape shape) {
    Collider& collider = colliders.emplace_back(stock.colliders[source]);
    collider.shape = std::move(shape);
    collider.name.clear();
    collider.tags.clear();
    collider.offset = {};
    collider.offset_angle = 0;
  };
  for (const Splinter& splinter : fragment) {
    Points points = splinter.points;
    for (Vec& point : points) point -= center;
    if (decompose(points).problem == nullptr)
      add(splinter.source, {.type = ShapeType::polygon, .points = std::move(points)});
  }
  if (colliders.empty()) add(fragment[0].source, {.type = ShapeType::circle, .radius = limit::extent / 2});
  return colliders;
}

}  // namespace

void break_body(Run& run, Id body) {
  const Body spec = run.things.get<Body>(body);
  const BodyReading now = run.world.body(body);
  const Stock stock = stock_of(run, body);
  if (stock.whole.empty()) return;
  const Moments total = stock.moments_of(stock.whole);
  remove_thing(run, body, {});
  run.events.push_back({.type = EventType::body_break, .a = body});
  int number = 0;
  for (const Fragment& fragment : fracture(stock.whole, static_cast<int>(spec.pieces))) {
    const Moments moments = stock.moments_of(fragment);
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
    while (piece.name.empty() || run.things.find(piece.name) != no_id)
      piece.name = fmt::format("{}_piece_{}", spec.name, number++);
    spawn_body(run, {.body = std::move(piece), .colliders = colliders_for(fragment, stock, moments.centroid)});
  }
}

}  // namespace restep
