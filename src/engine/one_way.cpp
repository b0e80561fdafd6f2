#include "engine/one_way.hpp"

#include <algorithm>
#include <cmath>

namespace restep {
namespace {

// Whether `test(touch)` holds for another solid contact of `body`, with the touch's normal pointing into `body`.
template <class Test>
bool any_other_support(const b2Body& body, const b2Contact& besides, const Test& test) {
  for (const b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) {
    if (edge->contact == &besides || !is_reported(*edge->contact)) continue;
    Touch touch = touch_of(*edge->contact);
    if (edge->contact->GetFixtureA()->GetBody() == &body) touch.normal = -touch.normal;
    if (test(touch)) return true;
  }
  return false;
}

// Whether `visitor` rests on other colliders, and the platform's corner stands above all of them, however little.
bool stands_above_floor(const b2Fixture& platform, const b2Fixture& visitor, Vec corner, Vec up,
                        const EngineCore& engine) {
  constexpr double flush = 0.001;
  const b2Body& body = *visitor.GetBody();
  bool has_floor = false;
  for (const b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) {
    const b2Contact& contact = *edge->contact;
    const bool is_a = contact.GetFixtureA()->GetBody() == &body;
    const b2Fixture& floor = *(is_a ? contact.GetFixtureB() : contact.GetFixtureA());
    if (&floor == &platform || !is_reported(contact)) continue;
    if (dot(from_b2(touch_of(contact).normal), is_a ? -up : up) < 0.5) continue;
    const Gap over = gap(piece_of(engine, floor).shape, Convex::circle(corner, 0));
    if (over.distance < flush || dot(corner - over.point, up) < flush) return false;
    has_floor = true;
  }
  return has_floor;
}

// How `visitor` meets the one-way `platform`. `normal` points out of the platform.
Approach approach_to(const b2Fixture& platform, const b2Fixture& visitor, const b2Contact& contact, const Touch& touch,
                     b2Vec2 normal, bool was_resting, const EngineCore& engine) {
  constexpr float least_upward = 0.25F;   // The cosine between a landing's normal and the platform's up.
  constexpr float landing_depth = 0.04F;  // In metres, besides what the visitor covers in one step.
  constexpr float same_surface = 0.98F;   // The cosine between the normals on the two sides of a seam.
  if (!record_of(platform).one_way) return Approach::from_above;
  const b2Vec2 up = platform.GetBody()->GetWorldVector({0, engine.up});
  if (b2Dot(normal, up) < -least_upward) return Approach::from_below;
  if (b2Dot(normal, up) <= least_upward) return Approach::from_side;

  // At a seam, a body that has sunk into one tile is as deep in the next.
  const float depth = -touch.separation;
  const auto rests_as_deep = [&](const Touch& other) {
    return b2Dot(other.normal, normal) > same_surface && other.separation < -landing_depth / 2 &&
           depth < landing_depth - other.separation;
  };
  if (!was_resting && depth >= landing_depth + std::max(touch.speed, 0.0F) * engine.step_time &&
      !any_other_support(*visitor.GetBody(), contact, rests_as_deep))
    return Approach::from_below;

  // A ball that rolls into the corner of a low shelf has an upward normal too, but its underside is below the shelf.
  const b2Vec2 velocity =
      visitor.GetBody()->GetLinearVelocity() - platform.GetBody()->GetLinearVelocityFromWorldPoint(touch.point);
  const float sideways = -b2Cross(up, velocity) * std::copysign(1.0F, b2Cross(up, normal));
  const bool moves_sideways = sideways > b2_linearSleepTolerance && -b2Dot(velocity, up) < sideways / 10;
  if (!moves_sideways) return Approach::from_above;
  const Convex shelf = piece_of(engine, platform).shape;
  if (shelf.has_face_towards(from_b2(normal))) return Approach::from_above;
  const Vec corner = gap(shelf, Convex::circle(from_b2(touch.point), 0)).point;
  if (stands_above_floor(platform, visitor, corner, from_b2(up), engine)) return Approach::from_side;
  // In the air, a body that has dropped a little into the gap between two planks still gets onto the next.
  const Convex outline = piece_of(engine, visitor).shape;
  const auto height = [&](Vec point) { return dot(point - from_b2(touch.point), from_b2(up)); };
  const bool is_below = height(std::ranges::min(outline.core(), {}, height)) - outline.radius < -landing_depth;
  const auto continues = [&](const Touch& other) { return b2Dot(other.normal, normal) > same_surface; };
  return is_below && !any_other_support(*visitor.GetBody(), contact, continues) ? Approach::from_side
                                                                                : Approach::from_above;
}

}  // namespace

Approach approach_of(const EngineCore& engine, const b2Contact& contact, const Touch& touch, bool was_resting) {
  const b2Fixture& a = *contact.GetFixtureA();
  const b2Fixture& b = *contact.GetFixtureB();
  if (!record_of(a).one_way && !record_of(b).one_way) return Approach::from_above;
  const Approach to_a = approach_to(a, b, contact, touch, touch.normal, was_resting, engine);
  const Approach to_b = approach_to(b, a, contact, touch, -touch.normal, was_resting, engine);
  const Approach own = to_a == Approach::from_above || to_b == Approach::from_below ? to_b : to_a;
  // While one piece of a collider is passing through, so are its others. One that only grazes a seam isn't.
  const auto is_passing = [&](const b2Contact& other) {
    constexpr float grazing_depth = 0.04F;
    return &other != &contact && (flags_of(other) & contact_flag::passing) != 0 &&
           ((flags_of(other) & contact_flag::from_side) == 0 || touch_of(other).separation < -grazing_depth);
  };
  return own == Approach::from_above && count_between(record_of(a), record_of(b), is_passing) > 0 ? Approach::from_below
                                                                                                  : own;
}

}  // namespace restep
