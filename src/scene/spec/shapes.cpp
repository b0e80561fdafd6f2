#include "scene/spec/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <tuple>

#include "scene/fields/tables.hpp"

namespace restep {

namespace {

constexpr double thinnest = limit::extent * (1 - 1e-9);
constexpr double least_area = 2.5e-7;  // Box2D asserts that a polygon's area is above the float epsilon.
constexpr double line_weld = 0.005;    // Box2D's slop: it can't tell closer points apart.

Decomposition polygon_pieces(const Shape& shape) {
  return decompose(shape.hull ? convex_hull(shape.points) : shape.points);
}

Points triangle_points(const Shape& shape, const Triangle& triangle) {
  Points points;
  for (const std::int64_t index : triangle) points.push_back(shape.points[static_cast<std::size_t>(index)]);
  if (signed_area(points) < 0) std::ranges::reverse(points);
  return points;
}

std::size_t check_polygon(const Shape& shape, const Location& at) {
  if (shape.points.size() < 3) refuse(at, "a polygon needs 3 or more `points`");
  const Decomposition cut = polygon_pieces(shape);
  if (cut.problem != nullptr) {
    const bool has_close_points = weld(shape.points, line_weld / 2, true).size() < 3;
    refuse(at, "these `points` {}{}", cut.problem,
           has_close_points ? ", since Box2D takes points within 2.5 mm as one" : "");
  }

  const Points outline = shape.hull ? convex_hull(shape.points) : shape.points;
  if (thickness(outline) < limit::thinnest || std::abs(signed_area(outline)) < least_area)
    refuse(at, "these `points` make a sliver thinner than 0.1 mm, or smaller than Box2D accepts");
  return cut.pieces.size();
}

std::size_t check_mesh(const Shape& shape, const Location& at) {
  for (std::size_t i = 0; i < shape.triangles.size(); ++i) {
    if (std::ranges::max(shape.triangles[i]) >= std::ssize(shape.points)) {
      refuse(at, "number {} of `triangles` uses point {}, but the points count from 0 to {}", i,
             std::ranges::max(shape.triangles[i]), shape.points.size() - 1);
    }
    if (thickness(triangle_points(shape, shape.triangles[i])) < 1e-4)
      refuse(at, "number {} of `triangles` has no area", i);
  }
  return shape.triangles.size();
}

std::size_t check_line(const Shape& shape, const Location& at) {
  if (shape.type == ShapeType::segment && shape.points.size() != 2)
    refuse(at, "a segment needs 2 `points`; a polyline takes more");
  const Points points = weld(shape.points, line_weld, shape.loop);
  if (points.size() < (shape.loop ? 3U : 2U))
    refuse(at, "this {} needs {} `points` that are more than 5 mm apart", word(shape.type), shape.loop ? 3 : 2);
  return points.size();
}

bool coincide(Vec a, Vec b) {
  const auto single = [](double value) { return static_cast<float>(value); };
  return length({single(a.x) - single(b.x), single(a.y) - single(b.y)}) <= line_weld;
}

// Unlike a polyline's, its points are Box2D's own, so none is dropped.
std::size_t check_chain(const Shape& shape, const Table& table) {
  const Points& points = shape.points;
  const Location at = table.place_of("points");
  if (points.size() < (shape.loop ? 3U : 2U)) refuse(at, "this chain needs {} or more `points`", shape.loop ? 3 : 2);

  for (std::size_t i = shape.loop ? 0 : 1; i < points.size(); ++i) {
    const std::size_t previous = (i + points.size() - 1) % points.size();
    if (coincide(points[previous], points[i]))
      refuse(at, "points {} and {} of this chain coincide: they must be more than 5 mm apart{}", previous, i,
             i == 0 ? "; a loop doesn't repeat its first point" : "");
  }

  return points.size();
}

std::size_t check_heightfield(const Shape& shape, const Table& table) {
  const std::int64_t cells = std::ssize(shape.heights) - 1;
  if (cells < 1) refuse(table.place_of("heights"), "a heightfield needs 2 or more `heights`");
  if (shape.width / static_cast<double>(cells) < thinnest)
    refuse(table.place_of("width"), "this `width` makes cells narrower than 1 cm");
  for (const std::int64_t hole : shape.holes) {
    if (hole >= cells)
      refuse(table.place_of("holes"), "`holes` has {}, but the cells count from 0 to {}", hole, cells - 1);
  }
  return static_cast<std::size_t>(cells);
}

}  // namespace

std::size_t check_shape(const Shape& shape, const Table& table) {
  if (std::ranges::any_of(table.computed, is_shape_key, &Node::key)) return 1;
  switch (shape.type) {
    case ShapeType::polygon: return check_polygon(shape, table.place_of("points"));
    case ShapeType::mesh: return check_mesh(shape, table.place_of("triangles"));
    case ShapeType::segment:
    case ShapeType::polyline: return check_line(shape, table.place_of("points"));
    case ShapeType::heightfield: return check_heightfield(shape, table);
    case ShapeType::capsule: return 3;
    case ShapeType::chain: return check_chain(shape, table);
    case ShapeType::box:
      if (shape.size.x * shape.size.y < least_area)
        refuse(table.place_of("size"), "this box is smaller than Box2D accepts, which is 0.25 square millimetres");
      return 1;
    case ShapeType::circle:
    case ShapeType::plane: return 1;
  }
  unreachable();
}

void check_shape_under_rules(const Shape& shape, const Table& table, Rules rules) {
  if (std::ranges::any_of(table.computed, is_shape_key, &Node::key)) return;
  if (!shape.normals.empty() && (rules != Rules::box2d || shape.normals.size() != shape.points.size()))
    refuse(table.place_of("normals"), "`normals` needs `rules = \"box2d\"` under [world], and one for each point");
  if (shape.type != ShapeType::chain) return;
  for (const auto& [key, ghost, end] : {std::tuple("before", shape.before, shape.points.front()),
                                        std::tuple("after", shape.after, shape.points.back())}) {
    if (ghost && shape.loop) refuse(table.place_of(key), "a loop has no ends, so it takes no `{}`", key);
    if (ghost && coincide(*ghost, end) && rules != Rules::box2d)
      refuse(table.place_of(key), "`{}` coincides with the chain's end: it must be more than 5 mm away", key);
  }
}

bool is_thin(const Shape& shape) {
  const Bounds bounds = bounds_of(shape.points);
  switch (shape.type) {
    case ShapeType::box: return std::min(shape.size.x, shape.size.y) < thinnest;
    case ShapeType::circle:
    case ShapeType::capsule: return 2 * shape.radius < thinnest;
    case ShapeType::polygon: return thickness(shape.hull ? convex_hull(shape.points) : shape.points) < thinnest;
    case ShapeType::segment:
    case ShapeType::polyline:
    case ShapeType::chain: return length(bounds.high - bounds.low) < thinnest;
    case ShapeType::mesh:
    case ShapeType::heightfield:
    case ShapeType::plane: return false;
  }
  unreachable();
}

std::vector<Convex> solid_pieces(const Shape& shape) {
  std::vector<Convex> pieces;
  switch (shape.type) {
    case ShapeType::box: return {Convex::of(box_points(shape.size))};
    case ShapeType::circle: return {Convex::circle({}, shape.radius)};
    case ShapeType::capsule: return {Convex::capsule({0, -shape.length / 2}, {0, shape.length / 2}, shape.radius)};
    case ShapeType::polygon:
      for (const Points& points : polygon_pieces(shape).pieces) pieces.push_back(Convex::of(points));
      break;
    case ShapeType::mesh:
      for (const Triangle& triangle : shape.triangles) pieces.push_back(Convex::of(triangle_points(shape, triangle)));
      break;
    case ShapeType::segment:
    case ShapeType::polyline:
    case ShapeType::heightfield:
    case ShapeType::plane:
    case ShapeType::chain: break;
  }
  return pieces;
}

std::vector<Points> line_runs(const Shape& shape, double up) {
  if (shape.type != ShapeType::heightfield) {
    Points points = shape.type == ShapeType::chain ? shape.points : weld(shape.points, line_weld, shape.loop);
    if (shape.loop) points.push_back(points.front());
    return {points};
  }
  const std::size_t cells = shape.heights.size() - 1;
  std::vector<bool> open(cells);
  for (const std::int64_t hole : shape.holes) open[static_cast<std::size_t>(hole)] = true;
  const auto point = [&](std::size_t i) {
    return Vec{shape.width * (static_cast<double>(i) / static_cast<double>(cells) - 0.5), shape.heights[i] * up};
  };
  std::vector<Points> runs;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    if (open[cell]) continue;
    if (cell == 0 || open[cell - 1]) runs.push_back({point(cell)});
    runs.back().push_back(point(cell + 1));
  }
  return runs;
}

std::vector<Points> solid_outlines(const Scene& scene) {
  std::vector<Points> outlines;
  for (const BodyPlan& plan : scene.bodies) {
    for (const Collider& collider : plan.colliders) {
      if (!collider.shape.solid_inside) continue;
      const Pose pose = Pose::at(plan.body.position, plan.body.angle);
      for (Vec& point : outlines.emplace_back(line_runs(collider.shape, scene.world.up())[0]))
        point = pose.to_world(pose_of(collider).to_world(point));
    }
  }
  return outlines;
}

Moments mass_of(const Body& body, std::span<const Collider* const> colliders, const Scene& scene) {
  Moments weighed;
  Moments uniform;  // Gives a given mass its shape where no collider has density.
  for (const Collider* collider : colliders) {
    if (!has_mass(*collider)) continue;
    const double density = surface_of(*collider, scene).density;
    const Pose pose = pose_of(*collider);
    for (const Convex& piece : solid_pieces(collider->shape)) {
      Moments moments =
          piece.radius > 0 ? capsule_moments(piece.radius, collider->shape.length) : polygon_moments(piece.core());
      moments.centroid = pose.to_world(moments.centroid);
      weighed.add(moments, density);
      uniform.add(moments);
    }
  }
  Moments result = weighed.area > 0 || body.mass == 0 ? weighed : uniform;
  if (body.mass > 0) {
    result.inertia *= result.area > 0 ? body.mass / result.area : 0;
    result.area = body.mass;
  }
  result.centroid = body.center_of_mass.value_or(result.centroid);
  result.inertia = body.inertia.value_or(result.inertia);
  return result;
}

void check_body(const Body& body, std::span<const Collider* const> colliders, const Scene& scene, const Location& at) {
  if (body.type != Motion::dynamic || !scene.world.flags().is_written_by_hand) return;
  for (const Collider* collider : colliders) {
    if (!is_terrain(collider->shape.type)) continue;
    refuse(at, "`{}` is dynamic, and a {} goes only on a static or kinematic body; set its `type`", body.name,
           word(collider->shape.type));
  }
  const Moments mass = mass_of(body, colliders, scene);
  if (mass.area == 0)
    refuse(at, "`{}` is dynamic and has no mass; give it a `mass`, or a solid collider with `density`", body.name);
  // The solver multiplies these and their inverses in float.
  const auto usable = [](double value) { return value >= 1e-15 && value <= 1e18; };
  if (!usable(mass.area) || (mass.inertia != 0 && !usable(mass.inertia))) {
    refuse(at, "`{}` has a mass of {:.3g} and an inertia of {:.3g}; each must be between 1e-15 and 1e18", body.name,
           mass.area, mass.inertia);
  }
}

std::vector<const Collider*> colliders_of(const BodyPlan& plan) {
  std::vector<const Collider*> list;
  for (const Collider& collider : plan.colliders) list.push_back(&collider);
  return list;
}

}  // namespace restep
