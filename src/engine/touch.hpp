#pragma once

#include <algorithm>
#include <cfloat>

#include "engine/core.hpp"

namespace restep {

// Where and how two fixtures touch, in the world's frame.
struct Touch {
  b2Vec2 point{0, 0};
  b2Vec2 normal{0, 0};         // From fixture A to fixture B.
  float speed = -FLT_MAX;      // At which they close, along the normal.
  float separation = FLT_MAX;  // Negative in overlap.
};

inline Touch touch_of(const b2Contact& contact) {
  b2WorldManifold manifold{};
  contact.GetWorldManifold(&manifold);
  Touch touch{.normal = manifold.normal};
  const int32 count = contact.GetManifold()->pointCount;
  for (int32 i = 0; i < count; ++i) {
    const b2Vec2 point = manifold.points[i];
    const b2Vec2 closing = contact.GetFixtureA()->GetBody()->GetLinearVelocityFromWorldPoint(point) -
                           contact.GetFixtureB()->GetBody()->GetLinearVelocityFromWorldPoint(point);
    touch.point += (1.0F / static_cast<float>(count)) * point;
    touch.speed = std::max(touch.speed, b2Dot(closing, manifold.normal));
    touch.separation = std::min(touch.separation, manifold.separations[i]);
  }
  return touch;
}

// As the bodies stand now, which may not be what the contact says.
inline b2Manifold fresh_manifold(b2Contact& contact) {
  b2Manifold manifold{};
  contact.Evaluate(&manifold, contact.GetFixtureA()->GetBody()->GetTransform(),
                   contact.GetFixtureB()->GetBody()->GetTransform());
  return manifold;
}

// The contacts between two colliders for which `test` holds.
template <class Test>
int count_between(const ColliderRecord& a, const ColliderRecord& b, const Test& test) {
  // A dynamic body has few contacts, where the ground may have thousands.
  const b2Body& body = *(a.owner->body->GetType() == b2_dynamicBody ? a : b).owner->body;
  int count = 0;
  for (const b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) {
    const ColliderRecord* first = &record_of(*edge->contact->GetFixtureA());
    const ColliderRecord* second = &record_of(*edge->contact->GetFixtureB());
    if (((first == &a && second == &b) || (first == &b && second == &a)) && test(*edge->contact)) ++count;
  }
  return count;
}

}  // namespace restep
