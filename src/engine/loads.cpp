// Reads the solver's contacts to tell what a body carries, and what carries it.

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "engine/engine.hpp"
#include "engine/touch.hpp"

namespace restep {
namespace {

// Calls `visit(other body, world point, force)` for each contact point and joint that forced `body` against `up`.
template <class Visit>
void for_each_downward_force(const b2Body& body, Vec up, float step_time, const Visit& visit) {
  for (const b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) {
    const b2Contact& contact = *edge->contact;
    if (!contact.IsTouching() || !contact.IsEnabled()) continue;
    b2WorldManifold manifold{};
    contact.GetWorldManifold(&manifold);
    const double downward = dot(from_b2(manifold.normal), up) * (contact.GetFixtureA()->GetBody() == &body ? 1 : -1);
    for (int32 i = 0; i < contact.GetManifold()->pointCount; ++i) {
      const double force = contact.GetManifold()->points[i].normalImpulse * downward / step_time;
      if (force > 0) visit(*edge->other, from_b2(manifold.points[i]), force);
    }
  }
  for (const b2JointEdge* edge = body.GetJointList(); edge != nullptr; edge = edge->next) {
    const bool is_a = edge->joint->GetBodyA() == &body;
    const double force = dot(from_b2(edge->joint->GetReactionForce(1 / step_time)), up) * (is_a ? 1 : -1);
    if (force > 0) visit(*edge->other, from_b2(is_a ? edge->joint->GetAnchorA() : edge->joint->GetAnchorB()), force);
  }
}

}  // namespace

Load World::load_on(Id body, Vec up) const {
  constexpr std::size_t most_bodies = 64;  // A taller pile than this is as good as a roof.
  Load load;
  std::vector<const b2Body*> lifted{engine_->bodies[body].body};
  for (std::size_t i = 0; i < lifted.size() && std::isfinite(load.mass); ++i) {
    for_each_downward_force(*lifted[i], up, engine_->step_time, [&](const b2Body& other, Vec point, double force) {
      if (i == 0) load.forces.emplace_back(point, force);
      if (std::ranges::count(lifted, &other) != 0) return;
      lifted.push_back(&other);
      load.mass += other.GetType() == b2_dynamicBody && lifted.size() <= most_bodies ? other.GetMass() : HUGE_VAL;
    });
  }
  return load;
}

std::vector<Support> World::supports_of(Id body, Vec direction) const {
  constexpr double rounding = 1e-3;
  std::vector<Support> supports;
  b2Body& own = *engine_->bodies[body].body;
  for (const b2ContactEdge* edge = own.GetContactList(); edge != nullptr; edge = edge->next) {
    b2Contact& contact = *edge->contact;
    if (!is_reported(contact)) continue;
    const b2Fixture& a = *contact.GetFixtureA();
    const b2Fixture& b = *contact.GetFixtureB();
    const b2Manifold manifold = fresh_manifold(contact);
    b2WorldManifold placed{};
    placed.Initialize(&manifold, a.GetBody()->GetTransform(), a.GetShape()->m_radius, b.GetBody()->GetTransform(),
                      b.GetShape()->m_radius);
    const Vec outward = from_b2(a.GetBody() == &own ? placed.normal : -placed.normal);
    if (std::abs(cross(outward, direction)) > (contact.GetFriction() + rounding) * dot(outward, direction)) continue;
    for (int32 i = 0; i < manifold.pointCount; ++i)
      supports.push_back({.body = record_of(*edge->other)->id, .point = from_b2(placed.points[i])});
  }
  return supports;
}

void World::forget_impulses(Id body, double heaviest) {
  constexpr std::size_t most_bodies = 64;
  std::vector<b2Body*> bodies{engine_->bodies[body].body};
  for (std::size_t i = 0; i < std::min(bodies.size(), most_bodies); ++i) {
    for (const b2ContactEdge* edge = bodies[i]->GetContactList(); edge != nullptr; edge = edge->next) {
      b2Manifold& manifold = *edge->contact->GetManifold();
      for (b2ManifoldPoint& point : std::span(manifold.points, static_cast<std::size_t>(manifold.pointCount)))
        point.normalImpulse = point.tangentImpulse = 0;
      const bool is_light = edge->other->GetType() == b2_dynamicBody && edge->other->GetMass() < heaviest;
      if (edge->contact->IsTouching() && is_light && std::ranges::count(bodies, edge->other) == 0)
        bodies.push_back(edge->other);
    }
  }
}

}  // namespace restep
