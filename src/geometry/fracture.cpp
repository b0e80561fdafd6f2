#include "geometry/fracture.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "geometry/polygon.hpp"

namespace restep {

namespace {

Fragment side_of(const Fragment& whole, Vec normal, double offset) {
  Fragment side;
  for (const FragmentPolygon& polygon : whole) {
    Points points = clip(polygon.points, normal, offset);
    if (signed_area(points) > 0) side.push_back({.points = std::move(points), .source = polygon.source});
  }
  return side;
}

double area_of(const Fragment& fragment) {
  double area = 0;
  for (const FragmentPolygon& polygon : fragment) area += signed_area(polygon.points);
  return area;
}

std::pair<double, double> span_along(const Fragment& fragment, Vec direction) {
  std::pair span{HUGE_VAL, -HUGE_VAL};
  for (const FragmentPolygon& polygon : fragment) {
    for (const Vec point : polygon.points)
      span = {std::min(span.first, dot(point, direction)), std::max(span.second, dot(point, direction))};
  }
  return span;
}

}  // namespace

std::vector<Fragment> fracture(const Fragment& whole, int count) {
  if (count == 1) return {whole};
  // Across the longer side, so that fragments stay chunky, and askew, so that they don't stand like bricks.
  const auto [left, right] = span_along(whole, {1, 0});
  const auto [bottom, top] = span_along(whole, {0, 1});
  const double skew = count % 2 == 0 && count % 4 != 0 ? -0.3 : 0.25;
  const Vec normal = right - left >= top - bottom ? Vec{1, skew} : Vec{skew, 1};
  const int first_count = count / 2;
  const double wanted = area_of(whole) * first_count / count;
  auto [low, high] = span_along(whole, normal);
  for (int halving = 0; halving < 40; ++halving) {
    const double middle = (low + high) / 2;
    (area_of(side_of(whole, normal, middle)) < wanted ? low : high) = middle;
  }
  std::vector<Fragment> fragments = fracture(side_of(whole, normal, low), first_count);
  for (Fragment& fragment : fracture(side_of(whole, -normal, -low), count - first_count))
    fragments.push_back(std::move(fragment));
  return fragments;
}

}  // namespace restep
