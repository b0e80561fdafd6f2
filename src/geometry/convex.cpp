#include "geometry/convex.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "geometry/polygon.hpp"

namespace restep {

namespace {

struct Face {
  double separation = -HUGE_VAL;
  Vec normal{0, 1};
  Vec deepest;             // Of the other shape.
  std::size_t corner = 0;  // Where the face starts.
};

// The face of `a` that `b` is furthest outside. A line has two faces, and a point none.
Face best_face(const Convex& a, const Convex& b) {
  Face best;
  for (std::size_t i = 0; i < a.count && a.count > 1; ++i) {
    const Vec normal = normalized(perpendicular(a.points[i] - a.after(i)));
    if (normal == Vec{}) continue;
    const Vec* deepest = b.points.data();
    double least = dot(*deepest, normal);
    for (const Vec& point : b.core().subspan(1)) {
      if (const double height = dot(point, normal); height < least)
        std::tie(least, deepest) = std::pair(height, &point);
    }
    const double separation = dot(*deepest - a.points[i], normal);
    if (separation > best.separation)
      best = {.separation = separation, .normal = normal, .deepest = *deepest, .corner = i};
  }
  return best;
}

// The nearest pair of an edge's point of `a` and a corner of `b`.
std::pair<Vec, Vec> nearest_corner(const Convex& a, const Convex& b) {
  std::pair<Vec, Vec> best;
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < (a.count == 2 ? 1 : a.count); ++i) {
    const Segment edge(a.points[i], a.after(i));
    for (const Vec corner : b.core()) {
      const Vec near = edge.nearest_to(corner);
      const double squared = dot(corner - near, corner - near);
      if (squared < least) {
        least = squared;
        best = {near, corner};
      }
    }
  }
  return best;
}

// Whether one corner of `b` is so clearly the nearest to the face, and so far from its ends, that no other pair of
// points can be as near, even by rounding. A foot on a floor is like this.
bool is_over_face(const Face& face, const Convex& a, const Convex& b) {
  constexpr double clearly = 0.01;
  constexpr double farthest = 10;
  const Vec along = perpendicular(face.normal);
  const auto is_as_near = [&](Vec point) { return dot(point - face.deepest, face.normal) < clearly; };
  return face.separation > 0 && face.separation < farthest &&
         dot(face.deepest - a.points[face.corner], along) > clearly &&
         dot(a.after(face.corner) - face.deepest, along) > clearly && std::ranges::count_if(b.core(), is_as_near) == 1;
}

// Of shapes that are apart. `separation` and `normal` are those of the best face.
Gap gap_between(Vec on_a, Vec on_b, double separation, Vec normal) {
  const double distance = length(on_b - on_a);
  // A face's own normal is exact, where the direction between two close points is not.
  const bool on_face = distance - separation <= 1e-11 || distance == 0;
  return {.distance = distance, .normal = on_face ? normal : (on_b - on_a) / distance, .point = on_a};
}

Gap core_gap(const Convex& a, const Convex& b) {
  const Face of_a = best_face(a, b);
  if (is_over_face(of_a, a, b)) {
    const std::size_t edge = a.count > 2 ? of_a.corner : 0;
    return gap_between(nearest_on_segment(of_a.deepest, a.points[edge], a.after(edge)), of_a.deepest, of_a.separation,
                       of_a.normal);
  }
  const Face of_b = best_face(b, a);
  const bool face_of_a = of_a.separation >= of_b.separation;
  const double separation = std::max(of_a.separation, of_b.separation);
  const Vec normal = face_of_a ? of_a.normal : -of_b.normal;
  if (separation < 0 && a.count + b.count > 3) {
    return {.distance = separation,
            .normal = normal,
            .point = face_of_a ? of_a.deepest - normal * separation : of_b.deepest};
  }
  const auto [on_a, on_b] = nearest_corner(a, b);
  const auto [other_b, other_a] = nearest_corner(b, a);
  return length(other_b - other_a) < length(on_b - on_a) ? gap_between(other_a, other_b, separation, normal)
                                                         : gap_between(on_a, on_b, separation, normal);
}

}  // namespace

Convex Convex::of(std::span<const Vec> core, double radius) {
  Convex convex{.count = core.size(), .radius = radius};
  std::ranges::copy(core, convex.points.begin());
  return convex;
}

bool Convex::has_face_towards(Vec normal) const {
  constexpr double same_direction = 0.9999;  // Within a degree.
  for (std::size_t i = 0; i < count; ++i) {
    if (dot(normal, normalized(perpendicular(points[i] - after(i)))) > same_direction) return true;
  }
  return false;
}

Points Convex::polygon(int sides) const {
  return radius > 0 ? round_polygon(points[0], points[count - 1], radius, sides) : Points(core().begin(), core().end());
}

Points box_points(Vec size, const Pose& pose) {
  const Vec half = size / 2;
  return {pose.to_world(-half), pose.to_world({half.x, -half.y}), pose.to_world(half),
          pose.to_world({-half.x, half.y})};
}

Gap gap(const Convex& a, const Convex& b) {
  const Gap core = core_gap(a, b);
  return {.distance = core.distance - a.radius - b.radius,
          .normal = core.normal,
          .point = core.point + core.normal * a.radius};
}

std::optional<Impact> cast(const Convex& mover, Vec motion, const Convex& target, double margin) {
  return cast([&](Vec shift) { return gap(target, mover.shifted(shift)); }, motion, margin);
}

}  // namespace restep
