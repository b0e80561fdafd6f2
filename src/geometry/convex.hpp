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
  static Convex circle(Vec center, double radius) { return {.points = {center}, .count = 1, .radius = radius}; }
  static Convex capsule(Vec a, Vec b, double radius) {
    return a == b ? circle(a, radius) : Convex{.points = {a, b}, .count = 2, .radius = radius};
  }

  std::span<const Vec> core() const { return {points.data(), count}; }
  // The corner that follows corner `i`.
  Vec after(std::size_t i) const { return points[i + 1 < count ? i + 1 : 0]; }
  bool has_area() const { return count > 2 || radius > 0; }
  // Whether one of its flat sides faces along this unit vector. If not, a contact with that normal is at a corner.
  bool has_face_towards(Vec normal) const;
  Convex placed(const Pose& pose) const {
    Convex moved = *this;
    for (std::size_t i = 0; i < count; ++i) moved.points[i] = pose.to_world(points[i]);
    return moved;
  }
  Convex shifted(Vec shift) const { return placed({.origin = shift}); }
  Bounds bounds() const {
    Bounds box{.low = points[0], .high = points[0]};
    for (std::size_t i = 1; i < count; ++i) box.add(points[i]);
    return box.grown(radius);
  }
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

// The same, where `gap_at(shift)` is the gap from the target to the shifted mover.
template <class GapAt>
std::optional<Impact> cast(const GapAt& gap_at, Vec motion, double margin) {
  constexpr double close_enough = 1e-9;
  constexpr int most_steps = 40;
  // The gap is convex in the fraction, so Newton's steps close in from one side and never pass the answer.
  double fraction = 0;
  for (int step = 0;; ++step) {
    const Gap now = gap_at(motion * fraction);
    const double closing = -dot(motion, now.normal);
    if (closing <= close_enough && step == 0) return std::nullopt;
    if (now.distance <= margin + close_enough || step == most_steps) return Impact{.fraction = fraction, .gap = now};
    if (closing <= 0) return std::nullopt;
    fraction += (now.distance - margin - close_enough / 2) / closing;
    if (!(fraction <= 1)) return std::nullopt;
  }
}

}  // namespace restep
