#pragma once

// All that the engine needs of Box2D's private members, apart from joints and snapshots. Only the files in this folder
// are compiled with -fno-access-control.

#include <box2d/box2d.h>

#include "engine/world.hpp"

namespace restep {

// A derived class may name protected members, so these three need no compiler flag and can be inlined.
struct ContactAccess : b2Contact {
  static constexpr auto flags = &ContactAccess::m_flags;
};
struct FixtureAccess : b2Fixture {
  static constexpr auto proxies = &FixtureAccess::m_proxies;
  static constexpr auto proxy_count = &FixtureAccess::m_proxyCount;
};
inline uint32& flags_of(b2Contact& contact) { return contact.*ContactAccess::flags; }
inline uint32 flags_of(const b2Contact& contact) { return contact.*ContactAccess::flags; }
// A fixture is in the broad phase only while its body is enabled.
inline bool has_proxy(const b2Fixture& fixture) { return fixture.*FixtureAccess::proxy_count > 0; }
inline int32 proxy_of(const b2Fixture& fixture) { return (fixture.*FixtureAccess::proxies)->proxyId; }

BodyInfo info_of(const b2Body& body);

// Box2D's own setters also wake the body, recompute its mass or change its velocity. These do only what they say.
void set_velocity_only(b2Body& body, b2Vec2 velocity, float angular_velocity);
void set_flags_only(b2Body& body, bool fixed_rotation, bool can_sleep);
void set_mass_only(b2Body& body, const b2MassData& about_center);
void destroy_fixture_only(b2Fixture& fixture);
void set_force_only(b2Body& body, b2Vec2 force, float torque);
void set_sensor_only(b2Fixture& fixture, bool sensor);
// As b2Body::SetMassData does, even if the centre of mass hasn't moved.
void place_center_of_mass(b2Body& body);

// Makes the next step look for new contacts before it solves.
void look_for_contacts(b2World& world);
// Makes the next step ask again which of the body's pairs collide.
void refilter(b2Body& body);
// Updates a contact now. Box2D skips it while both bodies sleep.
void update_contact(b2Contact& contact, b2ContactListener& listener);

// The broad phase's tree: its array of nodes, and the root's place in it or b2_nullNode.
struct TreeView {
  const b2TreeNode* nodes;
  int32 root;
};
TreeView tree_of(const b2World& world);

// Throws if the Box2D library that was loaded doesn't fit the headers that restep was compiled with.
void check_box2d_library();
// Steps, and returns the text of an assert that failed meanwhile, if one did. The world is then unusable.
const char* guarded_step(b2World& world, float time, int velocity_iterations, int position_iterations);

// Reverses the order of the body's `count` newest fixtures in its list.
void reverse_newest_fixtures(b2Body& body, std::size_t count);

}  // namespace restep
