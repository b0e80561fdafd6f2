#include "engine/internals/access.hpp"

#include <utility>

#include "engine/core.hpp"

namespace restep {

BodyInfo info_of(const b2Body& body) {
  return {.pose = from_b2(body.m_xf),
          .angle = body.m_sweep.a,
          .center = from_b2(body.m_sweep.c),
          .velocity = from_b2(body.m_linearVelocity),
          .omega = body.m_angularVelocity,
          .mass = body.m_mass,
          .inertia = body.m_I,
          .gravity_scale = body.m_gravityScale,
          .motion = static_cast<Motion>(body.m_type),
          .awake = body.IsAwake(),
          .enabled = body.IsEnabled(),
          .force = from_b2(body.m_force),
          .torque = body.m_torque};
}

void set_velocity_only(b2Body& body, b2Vec2 velocity, float angular_velocity) {
  if (body.m_type == b2_staticBody) return;
  body.m_linearVelocity = velocity;
  body.m_angularVelocity = angular_velocity;
}

void set_flags_only(b2Body& body, bool fixed_rotation, bool can_sleep) {
  const int others = body.m_flags & ~(b2Body::e_fixedRotationFlag | b2Body::e_autoSleepFlag);
  body.m_flags = static_cast<uint16>(others | (fixed_rotation ? b2Body::e_fixedRotationFlag : 0) |
                                     (can_sleep ? b2Body::e_autoSleepFlag : 0));
}

void set_mass_only(b2Body& body, const b2MassData& about_center) {
  body.m_mass = about_center.mass;
  body.m_invMass = 1.0F / body.m_mass;
  body.m_I = body.IsFixedRotation() ? 0 : about_center.I;
  body.m_invI = body.m_I > 0 ? 1.0F / body.m_I : 0;
  if (about_center.center == body.m_sweep.localCenter) return;
  body.m_sweep.localCenter = about_center.center;
  body.m_sweep.c0 = body.m_sweep.c = b2Mul(body.m_xf, about_center.center);
}

void destroy_fixture_only(b2Fixture& fixture) {
  b2Body& body = *fixture.m_body;
  const b2BodyType type = body.m_type;
  const b2Sweep sweep = body.m_sweep;
  if (type == b2_dynamicBody) body.m_type = b2_kinematicBody;
  body.DestroyFixture(&fixture);
  body.m_type = type;
  body.m_sweep = sweep;
}

void set_force_only(b2Body& body, b2Vec2 force, float torque) {
  body.m_force = force;
  body.m_torque = torque;
}

void set_sensor_only(b2Fixture& fixture, bool sensor) { fixture.m_isSensor = sensor; }

void place_center_of_mass(b2Body& body) {
  body.m_sweep.c0 = body.m_sweep.c = b2Mul(body.m_xf, body.m_sweep.localCenter);
}

void look_for_contacts(b2World& world) { world.m_newContacts = true; }

void refilter(b2Body& body) {
  for (b2Fixture* fixture = body.GetFixtureList(); fixture != nullptr; fixture = fixture->GetNext()) {
    if (has_proxy(*fixture)) body.m_world->m_contactManager.m_broadPhase.TouchProxy(proxy_of(*fixture));
  }
  for (b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next)
    edge->contact->FlagForFiltering();
  look_for_contacts(*body.m_world);
}

void update_contact(b2Contact& contact, b2ContactListener& listener) { contact.Update(&listener); }

TreeView tree_of(const b2World& world) {
  const b2DynamicTree& tree = world.m_contactManager.m_broadPhase.m_tree;
  return {.nodes = tree.m_nodes, .root = tree.m_root};
}

void reverse_newest_fixtures(b2Body& body, std::size_t count) {
  b2Fixture* const last = body.m_fixtureList;
  for (; count > 1; --count) {
    b2Fixture* const moved = std::exchange(last->m_next, last->m_next->m_next);
    moved->m_next = std::exchange(body.m_fixtureList, moved);
  }
}

}  // namespace restep
