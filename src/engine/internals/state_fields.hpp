#pragma once

// The fields of Box2D's objects that carry over from one step to the next. What it leaves unset is never written, so
// equal states give equal bytes.
#include <cstdint>

#include "base/archive.hpp"
#include "engine/engine.hpp"

namespace restep {

template <>
inline constexpr bool is_plain<b2Vec3> = true;
template <>
inline constexpr bool is_plain<b2AABB> = true;
template <>
inline constexpr bool is_plain<b2Transform> = true;
template <>
inline constexpr bool is_plain<b2Sweep> = true;
template <>
inline constexpr bool is_plain<b2ManifoldPoint> = true;
static_assert(sizeof(b2Sweep) == 36 && sizeof(b2ManifoldPoint) == 20);

template <class Archive>
void transfer_body(Archive& archive, BodyRecord& record) {
  b2Body& b = *record.body;
  auto type = static_cast<Motion>(b.m_type);
  archive(type, record.is_character);
  b.m_type = static_cast<b2BodyType>(type);
  archive(record.break_speed, b.m_flags, b.m_xf, b.m_sweep, b.m_linearVelocity, b.m_angularVelocity, b.m_mass,
          b.m_invMass, b.m_I, b.m_invI, b.m_linearDamping, b.m_angularDamping, b.m_gravityScale, b.m_sleepTime);
}

template <class Archive>
void transfer_collider(Archive& archive, ColliderRecord& c) {
  archive(c.filter.category, c.filter.mask, c.filter.group, c.material, c.density, c.surface_speed, c.force_threshold,
          c.capsule_radius);
  archive(c.sensor, c.one_way, c.native);
  if (archive.version() >= 3) archive(c.solid_inside);
}

template <class Archive>
void transfer_shape(Archive& archive, b2CircleShape& circle) {
  archive(circle.m_radius, circle.m_p);
}

template <class Archive>
void transfer_shape(Archive& archive, b2EdgeShape& edge) {
  archive(edge.m_vertex0, edge.m_vertex1, edge.m_vertex2, edge.m_vertex3, edge.m_oneSided);
}

template <class Archive>
void transfer_shape(Archive& archive, b2PolygonShape& polygon) {
  archive(polygon.m_count, polygon.m_centroid);
  archive.require(polygon.m_count >= 3 && polygon.m_count <= b2_maxPolygonVertices,
                  "a polygon has too many points or too few");
  for (int32 i = 0; i < polygon.m_count; ++i) archive(polygon.m_vertices[i], polygon.m_normals[i]);
}

template <class Archive>
void transfer_contact(Archive& archive, b2Contact& c) {
  b2Manifold& manifold = c.m_manifold;
  auto flags = static_cast<std::uint8_t>(c.m_flags);
  auto points = static_cast<std::uint8_t>(manifold.pointCount);
  archive(flags, points, c.m_toiCount, c.m_friction, c.m_restitution, c.m_restitutionThreshold, c.m_tangentSpeed);
  // A contact that is, or was, a sensor's touches with no points.
  const bool touches = (flags & b2Contact::e_touchingFlag) != 0;
  const bool of_sensor =
      (flags & contact_flag::unreported) != 0 || c.m_fixtureA->IsSensor() || c.m_fixtureB->IsSensor();
  archive.require(points <= b2_maxManifoldPoints && ((points > 0) == touches || (touches && of_sensor)),
                  "a contact has the wrong number of points");
  bool from_side = !Archive::is_reader && (c.m_flags & contact_flag::from_side) != 0;
  if (archive.version() >= 2 && (flags & contact_flag::passing) != 0) archive(from_side);
  c.m_flags = flags | (from_side ? contact_flag::from_side : 0);
  manifold.pointCount = points;
  if ((flags & b2Contact::e_toiFlag) != 0) archive(c.m_toi);
  if (points == 0) return;
  auto type = static_cast<std::uint8_t>(Archive::is_reader ? b2Manifold::e_circles : manifold.type);
  archive(type, manifold.localNormal, manifold.localPoint, manifold.points[0]);
  archive.require(type <= b2Manifold::e_faceB, "a contact's type is unknown");
  manifold.type = static_cast<b2Manifold::Type>(type);
  if (points == 2) archive(manifold.points[1]);
}

}  // namespace restep
