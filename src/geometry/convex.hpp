#pragma once

#include <array>
#include <optional>
#include <span>

#include "geometry/decompose.hpp"

namespace restep {

// All that is within `radius` of a point, a line, or a convex polygon of positive winding.
struct Convex {
  std::array<Vec, most_piece_points> points{};
  std::size_t count = 0;
  double radius = 0;

  static Convex of(std::span<const Vec> core, double radius = 0);
  static Convex circle(Vec center, double radius) { return of(std::array{center}, radius); }
  static Convex capsule(Vec a, Vec b, double radius) {
    return a == b ? circle(a, radius) : of(std::array{a, b}, radius);
  }

  std::span<const Vec> core() const { return {points.data(), count}; }
  // The corner that follows corner `i`.
  Vec after(std::size_t i) const { return points[i + 1 < count ? i + 1 : 0]; }
  bool has_area() const { return count > 2 || radius > 0; }
  // Whether one of its flat sides faces along this unit vector. If not, a contact with that normal is at a corner.
  bool has_face_towards(Vec normal) const;
  Convex placed(const Pose& pose) const;
  Convex shifted(Vec shift) const { return placed({.origin = shift}); }
  Bounds bounds() const;
  // A round one becomes a polygon of the same area.
  Points polygon(int sides = 32) const;
};

Points box_points(Vec size, const Pose& pose = {});

struct Gap {
  double distance = 0;  // Negative in overlap: the least shift that parts them.
  Vec normal;           // Out of the first shape, towards the second.
  Vec point;            // On the first shape.
};

Gap gap(const Convex& a, const Convex& b);

struct Impact {
  double fraction = 0;
  Gap gap;  // From the target.
};

// Where `mover`, shifted by up to `motion`, first comes within `margin` of `target` while closing on it.
std::optional<Impact> cast(const Convex& mover, Vec motion, const Convex& target, double margin = 0);

}  // namespace restep
