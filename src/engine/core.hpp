#pragma once

// What the engine's classes share. No file outside this folder includes it.
#include <box2d/box2d.h>

#include <array>
#include <cstdint>
#include <vector>

#include "base/archive.hpp"
#include "engine/id_map.hpp"
#include "engine/internals/access.hpp"
#include "engine/world.hpp"

namespace restep {

struct BodyRecord {
  b2Body* body = nullptr;
  Id id = no_id;
  bool was_awake = false;
  bool is_character = false;
  std::uint32_t joints = 0;      // Disabled ones too.
  Id ground = no_id;             // The body that a character stands on.
  std::uint32_t start_pose = 0;  // Its place in the sensors' list of poses before the step.
  float break_speed = -1;        // Negative is never.
};

struct ColliderRecord {
  Id id = no_id;
  BodyRecord* owner = nullptr;
  Filter filter;
  std::uint32_t material = 0;
  std::uint32_t fixtures = 0;
  float density = 0;  // Fixtures have density 0, so that Box2D never recomputes a body's mass by itself.
  float surface_speed = 0;
  float force_threshold = -1;  // Negative is none.
  float capsule_radius = 0;
  bool sensor = false;
  bool one_way = false;
  bool solid_inside = false;
  bool native = true;  // One fixture, as a plain Box2D program would make it.
};

struct JointRecord {
  Id id = no_id;
  BodyRecord* a = nullptr;  // Null for the world.
  BodyRecord* b = nullptr;
  b2Joint* joint = nullptr;  // Null while disabled.
  JointType type = JointType::revolute;
  RuleFlags rules;
  float break_force = -1;
  float break_torque = -1;
  float reference_angle = 0;
  // As they were when it was built.
  float built_angle = 0;
  float built_length = 0;
  b2Vec2 built_offset{0, 0};   // For a pulley, its two lengths. For a mouse joint, its anchor in the world.
  std::array<Id, 2> geared{};  // A gear's two joints.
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

template <class Archive>
void transfer(Archive& archive, SidePair& pair) {
  archive(pair.a.body, pair.a.collider, pair.a.material, pair.b.body, pair.b.collider, pair.b.material);
}

template <>
inline constexpr bool is_plain<b2Vec2> = true;

// Our use of the bits that b2Contact::m_flags leaves free.
namespace contact_flag {
constexpr uint32 passing = 0x40;     // Going through a one-way collider.
constexpr uint32 unreported = 0x80;  // A character's or a sensor's, which has no contact events.
constexpr uint32 from_side = 0x100;  // With `passing`: it came in from the side, and may yet land on top.
constexpr unsigned record_shift =
    9;  // Above these stands the number of the contact's ContactRecord in this frame, from 1.
}  // namespace contact_flag

// The Box2D world, and our record of each body and collider in it.
struct EngineCore {
  explicit EngineCore(const Scene& source);

  const Scene& scene;
  const float step_time;  // Of one engine step, in seconds.
  const float up;         // The y of a step upward: +1 or -1.
  const RuleFlags rules;
  b2World world;
  IdMap<BodyRecord> bodies;
  IdMap<ColliderRecord> colliders;
  bool has_solid_insides = false;  // Whether any collider has ever had that key.
  std::vector<Event> events;       // This frame's sensor and joint events, in the order that they happened.
};

inline b2Vec2 to_b2(Vec v) { return {static_cast<float>(v.x), static_cast<float>(v.y)}; }
inline float to_b2(double value) { return static_cast<float>(value); }
inline Vec from_b2(b2Vec2 v) { return {v.x, v.y}; }
inline Pose from_b2(const b2Transform& transform) {
  return {.origin = from_b2(transform.p), .x_axis = {transform.q.c, transform.q.s}};
}
inline b2AABB to_b2(const Bounds& bounds) {
  return {.lowerBound = to_b2(bounds.low), .upperBound = to_b2(bounds.high)};
}
inline Bounds from_b2(const b2AABB& box) { return {.low = from_b2(box.lowerBound), .high = from_b2(box.upperBound)}; }

// Box2D 2.4.1 has no const GetUserData, and its user data is an integer.
template <class Record, class Object>
Record* user_data(const Object& object) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<Record*>(const_cast<Object&>(object).GetUserData().pointer);
}
inline ColliderRecord& record_of(const b2Fixture& fixture) { return *user_data<ColliderRecord>(fixture); }
inline BodyRecord* record_of(const b2Body& body) { return user_data<BodyRecord>(body); }
inline JointRecord& record_of(const b2Joint& joint) { return *user_data<JointRecord>(joint); }

static_assert(static_cast<int>(Motion::fixed) == b2_staticBody && static_cast<int>(Motion::dynamic) == b2_dynamicBody);

// Whether it touches in a way that users are told of.
inline bool is_reported(const b2Contact& contact) {
  return contact.IsTouching() && (flags_of(contact) & (contact_flag::passing | contact_flag::unreported)) == 0;
}

// A fixture's outline without Box2D's skin, in the body's frame.
Convex outline_of(const b2Fixture& fixture);
Piece piece_of(const EngineCore& engine, const b2Fixture& fixture);

inline bool boxes_overlap(const b2AABB& a, const b2AABB& b) {
  return !(a.lowerBound.x > b.upperBound.x || b.lowerBound.x > a.upperBound.x || a.lowerBound.y > b.upperBound.y ||
           b.lowerBound.y > a.upperBound.y);
}

inline const b2FixtureProxy& proxy_at(const b2TreeNode& leaf) { return *static_cast<b2FixtureProxy*>(leaf.userData); }

// Visits each leaf of the broad phase whose widened box overlaps `box`, until a visit returns false. The order is that
// of b2DynamicTree::Query, at half its cost.
template <class Visit>
void for_each_leaf_in(const b2World& world, const b2AABB box, const Visit& visit) {
  const auto [nodes, root] = tree_of(world);
  if (root == b2_nullNode) return;
  b2GrowableStack<int32, 256> later;
  for (const b2TreeNode* node = nodes + root;;) {
    if (boxes_overlap(node->aabb, box)) {
      if (!node->IsLeaf()) {
        later.Push(node->child1);
        node = nodes + node->child2;
        continue;
      }
      if (!visit(*node)) return;
    }
    if (later.GetCount() == 0) return;
    node = nodes + later.Pop();
  }
}

template <class Visit>
void for_each_fixture_in(const b2World& world, const b2AABB& box, const Visit& visit) {
  for_each_leaf_in(world, box, [&](const b2TreeNode& leaf) { return visit(*proxy_at(leaf).fixture); });
}

}  // namespace restep
