#pragma once

#include <span>
#include <vector>

#include "geometry/vec.hpp"

namespace restep {

struct Moments {
  double area = 0;
  Vec centroid;
  double inertia = 0;  // About the centroid, at density 1.

  void add(const Moments& other, double weight = 1);
};

// Positive when the points run from +x towards +y.
double signed_area(std::span<const Vec> polygon);
// How many times `lines` go around each point: 0 for a point outside them. Joined end to end, they must form loops.
std::vector<int> winding_numbers(std::span<const Points> lines, std::span<const Vec> points);
// Of a simple polygon of either winding.
Moments polygon_moments(std::span<const Vec> polygon);
// Upright, about the origin. A length of 0 is a circle.
Moments capsule_moments(double radius, double length);

Bounds bounds_of(std::span<const Vec> points);
// Twice the area over the diagonal of the bounds: near the width of a sliver, whichever way it lies.
double thickness(std::span<const Vec> polygon);
// With positive winding, and no point on a line between two others.
Points convex_hull(Points points);
// Drops each point that is within `distance` of the one before it.
Points weld(const Points& points, double distance, bool closed);
// The part of a convex polygon where dot(p, normal) <= offset.
Points clip(const Points& convex, Vec normal, double offset);
// The part of `convex` inside `window`, which is convex with positive winding.
Points intersect(Points convex, const Points& window);
// A polygon with the area of all that is within `radius` of the line from `a` to `b`.
Points round_polygon(Vec a, Vec b, double radius, int sides);

}  // namespace restep
