#include "geometry/polygon.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <tuple>

namespace restep {

void Moments::add(const Moments& other, double weight) {
  const double added = other.area * weight;
  const double total = area + added;
  if (total <= 0) return;
  const Vec apart = other.centroid - centroid;
  inertia += other.inertia * weight + dot(apart, apart) * area * added / total;
  centroid += apart * (added / total);
  area = total;
}

double signed_area(std::span<const Vec> polygon) {
  double twice = 0;
  for (std::size_t i = 2; i < polygon.size(); ++i) twice += cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  return twice / 2;
}

// It counts the edges that a ray from each point towards +y crosses. The points are sorted by x, so that an edge visits
// only those in its own columns.
std::vector<int> winding_numbers(std::span<const Points> lines, std::span<const Vec> points) {
  const auto x_of = [&](std::size_t index) { return points[index].x; };
  std::vector<std::size_t> by_x(points.size());
  std::iota(by_x.begin(), by_x.end(), std::size_t{0});
  std::ranges::sort(by_x, {}, x_of);
  std::vector<int> turns(points.size());
  for (const Points& line : lines) {
    for (std::size_t i = 1; i < line.size(); ++i) {
      const bool runs_right = line[i - 1].x < line[i].x;
      const Vec left = line[runs_right ? i - 1 : i];
      const Vec right = line[runs_right ? i : i - 1];
      for (auto at = std::ranges::lower_bound(by_x, left.x, {}, x_of); at != by_x.end() && x_of(*at) < right.x; ++at) {
        if (cross(right - left, points[*at] - left) < 0) turns[*at] += runs_right ? -1 : 1;
      }
    }
  }
  return turns;
}

Moments polygon_moments(std::span<const Vec> polygon) {
  double area = 0;
  double second = 0;
  Vec first;
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    const Vec a = polygon[i - 1] - polygon[0];
    const Vec b = polygon[i] - polygon[0];
    const double triangle = cross(a, b) / 2;
    area += triangle;
    first += (a + b) * (triangle / 3);
    second += triangle * (dot(a, a) + dot(a, b) + dot(b, b)) / 6;
  }
  if (area == 0) return {};
  const Vec center = first / area;
  return {.area = std::abs(area),
          .centroid = polygon[0] + center,
          .inertia = std::abs(second - area * dot(center, center))};
}

Moments capsule_moments(double radius, double length) {
  const double box = 2 * radius * length;
  const double caps = pi * radius * radius;
  const double cap_centroid = 4 * radius / (3 * pi);
  return {.area = box + caps,
          .inertia = box * (4 * radius * radius + length * length) / 12 +
                     caps * (radius * radius / 2 + length * length / 4 + length * cap_centroid)};
}

Bounds bounds_of(std::span<const Vec> points) {
  Bounds bounds;
  for (const Vec point : points) bounds.add(point);
  return bounds;
}

double thickness(std::span<const Vec> polygon) {
  const Bounds bounds = bounds_of(polygon);
  const double area = std::abs(signed_area(polygon));
  return area > 0 ? 2 * area / length(bounds.high - bounds.low) : 0;
}

Points convex_hull(Points points) {
  std::ranges::sort(points, {}, [](Vec p) { return std::tuple(p.x, p.y); });
  Points hull;
  for (int side = 0; side < 2 && !points.empty(); ++side) {
    const std::size_t start = hull.size();
    for (const Vec point : points) {
      while (hull.size() >= start + 2 && cross(hull.back() - hull[hull.size() - 2], point - hull.back()) <= 0)
        hull.pop_back();
      hull.push_back(point);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

Points weld(const Points& points, double distance, bool closed) {
  Points kept;
  for (const Vec point : points) {
    if (kept.empty() || length(point - kept.back()) > distance) kept.push_back(point);
  }
  while (closed && kept.size() > 1 && length(kept.back() - kept.front()) <= distance) kept.pop_back();
  return kept;
}

Points clip(const Points& convex, Vec normal, double offset) {
  Points kept;
  kept.reserve(convex.size() + 1);
  for (std::size_t i = 0; i < convex.size(); ++i) {
    const Vec from = convex[i];
    const Vec to = convex[(i + 1) % convex.size()];
    const double from_out = dot(from, normal) - offset;
    const double to_out = dot(to, normal) - offset;
    if (from_out <= 0) kept.push_back(from);
    if (from_out * to_out < 0) kept.push_back(from + (to - from) * (from_out / (from_out - to_out)));
  }
  return kept;
}

Points intersect(Points convex, const Points& window) {
  for (std::size_t i = 0; i < window.size(); ++i) {
    const Vec outward = perpendicular(window[i] - window[(i + 1) % window.size()]);
    const double offset = dot(window[i], outward);
    if (std::ranges::any_of(convex, [&](Vec p) { return dot(p, outward) > offset; }))
      convex = clip(convex, outward, offset);
  }
  return convex;
}

Points round_polygon(Vec a, Vec b, double radius, int sides) {
  const Vec along = b - a;
  const Pose half_step = Pose::at({}, pi / sides);
  Points unit;
  for (Vec spoke = half_step.turn(a == b ? Vec{1, 0} : -perpendicular(normalized(along))); std::ssize(unit) < sides;) {
    unit.push_back(spoke);
    spoke = half_step.turn(half_step.turn(spoke));
  }
  // The spoke's length at which the caps and the strip between them have the true area.
  const double caps = signed_area(unit);
  const double strip = 2 * half_step.x_axis.x * length(along);
  const double wanted = capsule_moments(radius, length(along)).area;
  const double reach = (std::sqrt(strip * strip + 4 * caps * wanted) - strip) / (2 * caps);
  for (int i = 0; Vec & point : unit) point = (i++ < sides / 2 ? b : a) + point * reach;
  return unit;
}

}  // namespace restep
