#pragma once

#include <span>
#include <vector>

#include "geometry/convex.hpp"
#include "geometry/polygon.hpp"
#include "scene/fields/table.hpp"

namespace restep {

// Refuses what the ranges of single keys can't show. Returns how many engine pieces the shape needs.
std::size_t check_shape(const Shape& shape, const Table& table);

// The checks that depend on the world's rules.
void check_shape_under_rules(const Shape& shape, const Table& table, Rules rules);

// The rest take checked shapes, and work in the shape's own frame.

// What a shape that isn't terrain covers.
std::vector<Convex> solid_pieces(const Shape& shape);
// The unbroken runs of a segment, polyline or heightfield. A loop repeats its first point.
std::vector<Points> line_runs(const Shape& shape, double up);
// The scene's `solid_inside` lines, in the world's frame, where they are at the start.
std::vector<Points> solid_outlines(const Scene& scene);

inline Pose pose_of(const Collider& collider) { return Pose::at(collider.offset, collider.offset_angle); }
inline bool has_mass(const Collider& collider) {
  return collider.enabled && !collider.sensor && !is_terrain(collider.shape.type);
}

// `area` is the mass here.
Moments mass_of(const Body& body, std::span<const Collider* const> colliders, const Scene& scene);
// Refuses a dynamic body with no mass, or with terrain for a collider.
void check_body(const Body& body, std::span<const Collider* const> colliders, const Scene& scene, const Location& at);
std::vector<const Collider*> colliders_of(const BodyPlan& plan);

// Whether a valid shape is under 1 cm thick, or a line under 1 cm long.
bool is_thin(const Shape& shape);

}  // namespace restep
