#include "importers/colliders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "geometry/decompose.hpp"
#include "geometry/polygon.hpp"

namespace restep {

namespace {

// A little above the scene's own limit, so that no rounding takes a shape across it.
constexpr double least_extent = limit::extent * 1.001;

Node shape_node(const ColliderMaker& make, const char* shape, std::string_view key, Node value) {
  Node collider = table_at(make.at);
  put(collider, "shape", shape);
  put(collider, key, std::move(value));
  return collider;
}

Node placed_at(Node collider, Vec center, double degrees) {
  if (center != Vec{}) put(collider, "offset", vec_node(center));
  if (degrees != 0) put(collider, "offset_angle", degrees_node(degrees));
  return collider;
}

void warn_of_sliver(const ColliderMaker& make) {
  make.warnings.add(make.at,
                    "this shape is a sliver: under 1 cm thick it becomes a line, and under 1 cm long is left out");
}

std::vector<Node> too_small(const ColliderMaker& make) {
  warn_of_sliver(make);
  return {};
}

// The line between its two ends stops what it would have stopped.
std::vector<Node> sliver_as_line(const ColliderMaker& make, const Points& points) {
  const auto farthest = [&](Vec from) { return std::ranges::max(points, {}, [&](Vec p) { return length(p - from); }); };
  if (points.empty()) return too_small(make);
  const Vec end = farthest(points[0]);
  const Vec start = farthest(end);
  if (length(end - start) < 2 * least_extent * make.units_per_meter) return too_small(make);
  warn_of_sliver(make);
  return make.line({start, end}, false);
}

std::vector<Node> line_as_bars(const ColliderMaker& make, const Points& points, bool loop) {
  const double width = 2 * limit::extent * make.units_per_meter;
  make.warnings.add(make.at, "a dynamic body can't have lines, so this one is built of bars 2 cm thick");
  std::vector<Node> bars;
  for (std::size_t i = loop ? 0 : 1; i < points.size(); ++i) {
    const Vec from = points[(i + points.size() - 1) % points.size()];
    const Vec along = points[i] - from;
    const Node bar = shape_node(make, "box", "size", vec_node(rounded(Vec{std::max(length(along), width), width})));
    bars.push_back(placed_at(bar, rounded(from + along / 2), rounded(std::atan2(along.y, along.x) * 180 / pi)));
  }
  return bars;
}

}  // namespace

std::vector<Node> ColliderMaker::circle(Vec center, double radius) const {
  if (radius < 0) refuse(at, "this circle's radius is below 0");
  if (2 * radius < least_extent * units_per_meter) return too_small(*this);
  return {placed_at(shape_node(*this, "circle", "radius", radius), center, 0)};
}

std::vector<Node> ColliderMaker::box(Vec center, Vec size, double degrees) const {
  if (std::min(size.x, size.y) >= least_extent * units_per_meter)
    return {placed_at(shape_node(*this, "box", "size", vec_node(size)), center, degrees)};
  const Vec half = Pose::at({}, degrees * pi / 180).turn(size.x > size.y ? Vec{size.x / 2, 0} : Vec{0, size.y / 2});
  return sliver_as_line(*this, {rounded(center - half), rounded(center + half)});
}

std::vector<Node> ColliderMaker::capsule(Vec center, Vec size, double degrees) const {
  const double width = std::min(size.x, size.y);
  const double between_caps = rounded(std::abs(size.x - size.y));
  if (width < least_extent * units_per_meter) return box(center, size, degrees);
  if (between_caps < least_extent * units_per_meter) return circle(center, width / 2);
  Node collider = shape_node(*this, "capsule", "radius", width / 2);
  put(collider, "length", between_caps);
  return {placed_at(std::move(collider), center, size.x > size.y ? degrees + 90 : degrees)};
}

std::vector<Node> ColliderMaker::polygon(const Points& points) const {
  if (is_sliver(convex_hull(points), units_per_meter)) return sliver_as_line(*this, points);
  Points meters = points;
  for (Vec& point : meters) point = point / units_per_meter;
  const char* problem = decompose(meters).problem;
  if (problem == nullptr && !is_sliver(points, units_per_meter))
    return {shape_node(*this, "polygon", "points", points_node(points))};
  warnings.add(at,
               fmt::format("this polygon is kept as its {}, since its points {}", dynamic ? "convex hull" : "outline",
                           problem != nullptr ? problem : "enclose only a sliver"));
  return dynamic ? hull(points) : line(points, true);
}

std::vector<Node> ColliderMaker::hull(const Points& points) const {
  const Points convex = convex_hull(points);
  if (is_sliver(convex, units_per_meter)) return sliver_as_line(*this, points);
  Node collider = shape_node(*this, "polygon", "points", points_node(points));
  if (std::abs(signed_area(points)) < signed_area(convex) * (1 - 1e-12) || convex.size() != points.size())
    put(collider, "hull", true);
  return {collider};
}

std::vector<Node> ColliderMaker::line(const Points& points, bool loop) const {
  const double near = limit::extent * units_per_meter / 2;
  loop = loop || (points.size() > 3 && length(points.front() - points.back()) <= near);
  const Points kept = weld(points, near, loop);
  const Bounds bounds = bounds_of(kept);
  if (kept.size() < 2 || length(bounds.high - bounds.low) < least_extent * units_per_meter) return too_small(*this);
  loop = loop && kept.size() > 2;
  if (dynamic) return line_as_bars(*this, kept, loop);
  Node collider = shape_node(*this, kept.size() == 2 ? "segment" : "polyline", "points", points_node(kept));
  if (loop) put(collider, "loop", true);
  return {collider};
}

bool is_sliver(const Points& polygon, double units_per_meter) {
  return thickness(polygon) < least_extent * units_per_meter;
}

bool has_dense_collider(const Node& body) {
  return std::ranges::any_of(body["collider"].items, [](const Node& collider) {
    return (collider["density"].is_null() || collider["density"].number != 0) && collider["sensor"].is_null();
  });
}

double rounded(double value) { return std::round(value * 1e4) / 1e4 + 0.0; }

Vec rounded(Vec v) { return {rounded(v.x), rounded(v.y)}; }

Node degrees_node(double degrees) { return fmt::format("deg({})", shortest(degrees)); }

}  // namespace restep
