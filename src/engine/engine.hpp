#pragma once

// What the engine's files share. No file outside this folder includes it.
#include <box2d/box2d.h>

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "engine/id_map.hpp"
#include "engine/world.hpp"

namespace restep {

struct BodyRecord {
  b2Body* body = nullptr;
  Id id = no_id;
  bool was_awake = false;
  bool is_character = false;
  std::uint32_t joints = 0;  // Disabled ones too.
  Id ground = no_id;
  std::uint32_t start_pose = 0;  // Its place in Engine::start_poses.
  float break_speed = -1;        // Negative is never.
};

struct ColliderRecord {
  Id id = no_id;
  BodyRecord* owner = nullptr;
  Filter filter;
  std::uint32_t material = 0;
  std::uint32_t fixtures = 0;
  float density = 0;  // Fixtures have none, so that Box2D never weighs a body behind our back.
  float surface_speed = 0;
  float force_threshold = -1;  // Negative is none.
  float capsule_radius = 0;
  bool sensor = false;
  bool one_way = false;
  bool native = true;  // One fixture, as a plain Box2D program would make it.
};

struct JointRecord {
  Id id = no_id;
  BodyRecord* a = nullptr;  // Null for the world.
  BodyRecord* b = nullptr;
  b2Joint* joint = nullptr;  // Null while disabled.
  JointType type = JointType::revolute;
  float break_force = -1;
  float break_torque = -1;
  float reference_angle = 0;
  // As they were when it was built.
  float built_angle = 0;
  float built_length = 0;
  b2Vec2 built_offset{0, 0};
};

// One side of an event, which stays readable after its collider has gone.
struct Side {
  Id body = no_id;
  Id collider = no_id;
  std::uint32_t material = 0;

  static Side of(const ColliderRecord& record) {
    return {.body = record.owner->id, .collider = record.id, .material = record.material};
  }
};

struct SidePair {
  Side a;
  Side b;

  std::uint64_t key() const { return std::uint64_t{a.collider} << 32U | b.collider; }
  Event event(EventType type) const {
    return {.type = type,
            .a = a.body,
            .b = b.body,
            .collider_a = a.collider,
            .collider_b = b.collider,
            .material_a = a.material,
            .material_b = b.material};
  }
};

// Our use of the bits that b2Contact::m_flags leaves free.
namespace contact_flag {
constexpr uint32 passing = 0x40;     // Going through a one-way collider.
constexpr uint32 character = 0x80;   // These have no events.
constexpr uint32 from_side = 0x100;  // With `passing`: it came in from the side, and may yet land on top.
constexpr unsigned note_shift = 9;   // Above these stands the number of the contact's note in this frame, from 1.
}  // namespace contact_flag

struct ContactNote {
  SidePair sides;
  int change = 0;                // +1 for a begin, -1 for an end, 0 for a contact that is only being weighed.
  b2Contact* contact = nullptr;  // While it touches.
  bool single = false;           // No other contact can join the same two colliders.
  float force_threshold = -1;
  b2Vec2 point{0, 0};
  b2Vec2 normal{0, 0};
  float speed = 0;
  double impulse = 0;
};

struct Jolt {
  b2Vec2 start_velocity;
  Vec contact_impulse;
};

struct StartPose {
  b2Transform transform;
  float angle = 0;
};

struct Engine final : b2ContactListener, b2ContactFilter {
  explicit Engine(const Scene& source);

  bool ShouldCollide(b2Fixture* a, b2Fixture* b) override;
  void BeginContact(b2Contact* contact) override;
  void EndContact(b2Contact* contact) override;
  void PreSolve(b2Contact* contact, const b2Manifold* old) override;
  void PostSolve(b2Contact* contact, const b2ContactImpulse* impulse) override;

  void mix_surfaces(b2Contact& contact) const;
  void add_contact_events(std::vector<Event>& out);
  void note_dormant_pairs();
  void note_start_poses();
  void end_overlaps(Id collider);
  void break_joints();
  void track(BodyRecord& record);  // Files it under what its type and keys call for.
  Piece piece_of(const b2Fixture& fixture) const;
  b2BroadPhase& broad_phase() { return world.m_contactManager.m_broadPhase; }

  const Scene& scene;
  const float step_time;
  const float up;
  b2World world;
  b2Body* anchor = nullptr;  // Stands for the world in joints. It has no shape, so it disables no collision.
  IdMap<BodyRecord> bodies;
  IdMap<ColliderRecord> colliders;
  IdMap<JointRecord> joints;
  std::vector<SidePair> overlaps;  // Sensor and visitor, sorted by key.
  std::vector<SidePair> dormant;   // Sleepers that touch though Box2D hasn't looked at them yet, sorted by key.
  std::vector<Id> put_to_sleep;    // By the scene, not by Box2D, since the last step.

  // The rest follows from the above, or is empty between frames.
  std::map<Id, BodyRecord*> kinematic;
  std::map<Id, BodyRecord*> breakable;
  std::map<Id, JointRecord*> fragile_joints;
  std::map<Id, std::vector<b2Fixture*>> sensors;
  bool weighs_contacts = false;  // Some collider has had a force threshold.
  std::vector<ContactNote> notes;
  std::vector<Event> events;  // Of sensors and broken joints.
  std::unordered_map<Id, Jolt> jolts;
  std::vector<StartPose> start_poses;  // Before this step; kept only where there are sensors.
  Id runaway = no_id;
  Id capped = no_id;
  bool wrecked = false;  // An assert failed in mid-step, so the world can't even be destroyed.
};

inline b2Vec2 narrow(Vec v) { return {static_cast<float>(v.x), static_cast<float>(v.y)}; }
inline float narrow(double value) { return static_cast<float>(value); }
inline Vec wide(b2Vec2 v) { return {v.x, v.y}; }
inline Pose wide(const b2Transform& transform) {
  return {.origin = wide(transform.p), .x_axis = {transform.q.c, transform.q.s}};
}
inline b2AABB narrow(const Bounds& bounds) {
  return {.lowerBound = narrow(bounds.low), .upperBound = narrow(bounds.high)};
}
inline Bounds wide(const b2AABB& box) { return {.low = wide(box.lowerBound), .high = wide(box.upperBound)}; }

// NOLINTBEGIN(performance-no-int-to-ptr): Box2D's user data is an integer.
inline ColliderRecord& record_of(const b2Fixture& fixture) {
  return *reinterpret_cast<ColliderRecord*>(fixture.m_userData.pointer);
}
inline BodyRecord* record_of(const b2Body& body) { return reinterpret_cast<BodyRecord*>(body.m_userData.pointer); }
inline JointRecord& record_of(const b2Joint& joint) {
  return *reinterpret_cast<JointRecord*>(joint.m_userData.pointer);
}
// NOLINTEND(performance-no-int-to-ptr)

static_assert(static_cast<int>(Motion::fixed) == b2_staticBody && static_cast<int>(Motion::dynamic) == b2_dynamicBody);

// Whether it touches in a way that users are told of.
inline bool is_reported(const b2Contact& contact) {
  return contact.IsTouching() && (contact.m_flags & (contact_flag::passing | contact_flag::character)) == 0;
}

// As the bodies stand now, which for sleepers may not be what the contact says.
b2Manifold fresh_manifold(b2Contact& contact);
// The true outline, in the body's frame.
Convex outline_of(const b2Fixture& fixture);
void refilter(b2Body& body);
b2Joint* create_joint(Engine& engine, JointRecord& record, bool collide_connected);

// Visits each fixture whose widened box overlaps `box`, until a visit returns false.
template <class Visit>
void for_each_fixture_in(const b2World& world, const b2AABB& box, const Visit& visit) {
  const b2BroadPhase& broad_phase = world.m_contactManager.m_broadPhase;
  struct Callback {
    // NOLINTNEXTLINE(readability-identifier-naming): Box2D calls it by this name.
    bool QueryCallback(int32 proxy) const {
      return call(*static_cast<b2FixtureProxy*>(phase.GetUserData(proxy))->fixture);
    }
    const b2BroadPhase& phase;
    const Visit& call;
  } callback{broad_phase, visit};
  broad_phase.Query(&callback, box);
}

// Calls `visit` with the joint as its own class.
template <class Visit>
void visit_joint(b2Joint& joint, const Visit& visit) {
  switch (joint.GetType()) {
    case e_revoluteJoint: return visit(static_cast<b2RevoluteJoint&>(joint));
    case e_prismaticJoint: return visit(static_cast<b2PrismaticJoint&>(joint));
    case e_wheelJoint: return visit(static_cast<b2WheelJoint&>(joint));
    case e_weldJoint: return visit(static_cast<b2WeldJoint&>(joint));
    case e_motorJoint: return visit(static_cast<b2MotorJoint&>(joint));
    case e_frictionJoint: return visit(static_cast<b2FrictionJoint&>(joint));
    default: return visit(static_cast<b2DistanceJoint&>(joint));
  }
}

// Box2D walks linked lists, so a large world spends much of its step on finding pages. It is only advice to the kernel.
void prefer_huge_pages();

// Throws if the Box2D library that was loaded doesn't fit the headers that restep was compiled with.
void check_box2d_library();
// Steps, and returns the text of an assert that failed meanwhile, if one did.
const char* guarded_step(b2World& world, float time, int velocity_iterations, int position_iterations);

}  // namespace restep
