// Reads the solver's last impulses to tell what a body is carrying.

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/engine.hpp"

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

}  // namespace restep
