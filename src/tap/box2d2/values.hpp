// Reads Box2D's objects into the stream's structs. It calls only inline functions, so that the preloaded tap needs no
// Box2D of its own.
#pragma once

#include <box2d/box2d.h>

#include <vector>

#include "calls.hpp"

namespace restep_tap {

// An explicit instantiation may name a private member, which is how standard C++ reaches one with no compiler flag.
template <class Tag, class Member, Member Pointer>
struct Exposed {
  friend Member member(Tag /*tag*/) { return Pointer; }
};
// NOLINTBEGIN(bugprone-macro-parentheses)
#define RESTEP_EXPOSE(Tag, Class, Type, field) \
  struct Tag {};                               \
  Type Class::* member(Tag);                   \
  template struct Exposed<Tag, Type Class::*, &Class::field>
// NOLINTEND(bugprone-macro-parentheses)
RESTEP_EXPOSE(ForceField, b2Body, b2Vec2, m_force);
RESTEP_EXPOSE(TorqueField, b2Body, float, m_torque);
RESTEP_EXPOSE(InertiaField, b2Body, float, m_I);
RESTEP_EXPOSE(SleepTimeField, b2Body, float, m_sleepTime);
RESTEP_EXPOSE(ProfileField, b2World, b2Profile, m_profile);
RESTEP_EXPOSE(ManagerField, b2World, b2ContactManager, m_contactManager);

#undef RESTEP_EXPOSE

// A derived class may name protected members. These classes' getters aren't inline.
// NOLINTBEGIN(bugprone-macro-parentheses): `Class` is a type.
#define RESTEP_READ(Class, joint, field)                         \
  [&] {                                                          \
    struct Derived : Class {                                     \
      static auto pointer() { return &Derived::field; }          \
    };                                                           \
    return static_cast<const Class&>(joint).*Derived::pointer(); \
  }()
// NOLINTEND(bugprone-macro-parentheses)

inline Pair pair_of(b2Vec2 v) { return {{v.x, v.y}}; }

inline BodyValues values_of(const b2Body& b) {
  return {static_cast<std::uint32_t>(b.GetType()),
          b.IsEnabled(),
          b.IsFixedRotation(),
          b.IsBullet(),
          b.IsSleepingAllowed(),
          b.IsAwake(),
          pair_of(b.GetPosition()),
          b.GetAngle(),
          pair_of(b.GetLinearVelocity()),
          b.GetAngularVelocity(),
          b.GetLinearDamping(),
          b.GetAngularDamping(),
          b.GetGravityScale(),
          b.GetMass(),
          b.*member(InertiaField{}),
          pair_of(b.GetLocalCenter()),
          pair_of(b.GetWorldCenter())};
}

inline SurfaceValues values_of(const b2Fixture& f) {
  const b2Filter& filter = f.GetFilterData();
  return {f.GetDensity(), f.GetFriction(),     f.GetRestitution(), f.GetRestitutionThreshold(),
          f.IsSensor(),   filter.categoryBits, filter.maskBits,    filter.groupIndex};
}

// Fills in the form, and returns the points that follow `fixture` in its message.
inline std::vector<b2Vec2> describe_shape(const b2Shape& shape, NewFixture& fixture) {
  std::vector<b2Vec2> points;
  fixture.radius = shape.m_radius;
  if (shape.m_type == b2Shape::e_circle) {
    fixture.center = pair_of(static_cast<const b2CircleShape&>(shape).m_p);
  } else if (shape.m_type == b2Shape::e_edge) {
    const auto& edge = static_cast<const b2EdgeShape&>(shape);
    fixture.form = edge.m_oneSided ? NewFixture::chain : NewFixture::edge;
    points = {edge.m_vertex1, edge.m_vertex2};
    if (edge.m_oneSided) points = {edge.m_vertex0, edge.m_vertex1, edge.m_vertex2, edge.m_vertex3};
  } else if (shape.m_type == b2Shape::e_chain) {
    const auto& chain = static_cast<const b2ChainShape&>(shape);
    fixture.form = NewFixture::chain;
    points.push_back(chain.m_prevVertex);
    points.insert(points.end(), chain.m_vertices, chain.m_vertices + chain.m_count);
    points.push_back(chain.m_nextVertex);
  } else {
    const auto& polygon = static_cast<const b2PolygonShape&>(shape);
    fixture.form = NewFixture::polygon;
    fixture.center = pair_of(polygon.m_centroid);
    points.assign(polygon.m_vertices, polygon.m_vertices + polygon.m_count);
    points.insert(points.end(), polygon.m_normals, polygon.m_normals + polygon.m_count);
  }
  fixture.count = static_cast<std::uint32_t>(fixture.form == NewFixture::polygon ? points.size() / 2 : points.size());
  return points;
}

template <class Definition>
const Definition& read_anchors(const b2JointDef& any, JointValues::Class type, JointValues& values) {
  const auto& definition = static_cast<const Definition&>(any);
  values.type = type;
  values.anchor_a = pair_of(definition.localAnchorA);
  values.anchor_b = pair_of(definition.localAnchorB);
  return definition;
}

// What never changes. The definition has a slider's axis as it was before Box2D normalised it.
inline JointValues values_of(const b2JointDef& any) {
  JointValues v{};
  v.collide_connected = any.collideConnected;
  v.type = JointValues::motor;  // It is the one class left, and its number differs between Box2D 2.4.1 and 2.4.2.
  if (any.type == e_revoluteJoint)
    v.reference_angle = read_anchors<b2RevoluteJointDef>(any, JointValues::revolute, v).referenceAngle;
  if (any.type == e_weldJoint)
    v.reference_angle = read_anchors<b2WeldJointDef>(any, JointValues::weld, v).referenceAngle;
  if (any.type == e_wheelJoint) v.axis = pair_of(read_anchors<b2WheelJointDef>(any, JointValues::wheel, v).localAxisA);
  if (any.type == e_distanceJoint) read_anchors<b2DistanceJointDef>(any, JointValues::distance, v);
  if (any.type == e_frictionJoint) read_anchors<b2FrictionJointDef>(any, JointValues::friction, v);
  if (any.type == e_gearJoint) v.type = JointValues::gear;
  if (any.type == e_prismaticJoint) {
    const auto& slider = read_anchors<b2PrismaticJointDef>(any, JointValues::prismatic, v);
    v.axis = pair_of(slider.localAxisA);
    v.reference_angle = slider.referenceAngle;
  }
  if (any.type == e_pulleyJoint) {
    const auto& pulley = read_anchors<b2PulleyJointDef>(any, JointValues::pulley, v);
    v.ground_a = pair_of(pulley.groundAnchorA);
    v.ground_b = pair_of(pulley.groundAnchorB);
    v.length_a = pulley.lengthA;
    v.length_b = pulley.lengthB;
    v.ratio = pulley.ratio;
  }
  if (any.type == e_mouseJoint) {
    v.type = JointValues::mouse;
    v.anchor_b = pair_of(static_cast<const b2MouseJointDef&>(any).target);
  }
  return v;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define RESTEP_READ_MOTOR(Class, strength, lower, upper)   \
  v.motor_enabled = RESTEP_READ(Class, j, m_enableMotor);  \
  v.limits_enabled = RESTEP_READ(Class, j, m_enableLimit); \
  v.motor_speed = RESTEP_READ(Class, j, m_motorSpeed);     \
  v.max_motor = RESTEP_READ(Class, j, strength);           \
  v.limits = {{RESTEP_READ(Class, j, lower), RESTEP_READ(Class, j, upper)}}
#define RESTEP_READ_SPRING(Class)                   \
  v.stiffness = RESTEP_READ(Class, j, m_stiffness); \
  v.damping = RESTEP_READ(Class, j, m_damping)
// NOLINTEND(bugprone-macro-parentheses)

// What a joint's setters can change.
inline void read_settings(const b2Joint& j, JointValues& v) {
  switch (v.type) {
    case JointValues::revolute: RESTEP_READ_MOTOR(b2RevoluteJoint, m_maxMotorTorque, m_lowerAngle, m_upperAngle); break;
    case JointValues::prismatic:
      RESTEP_READ_MOTOR(b2PrismaticJoint, m_maxMotorForce, m_lowerTranslation, m_upperTranslation);
      break;
    case JointValues::wheel:
      RESTEP_READ_MOTOR(b2WheelJoint, m_maxMotorTorque, m_lowerTranslation, m_upperTranslation);
      RESTEP_READ_SPRING(b2WheelJoint);
      break;
    case JointValues::weld: RESTEP_READ_SPRING(b2WeldJoint); break;
    case JointValues::distance:
      RESTEP_READ_SPRING(b2DistanceJoint);
      v.length = RESTEP_READ(b2DistanceJoint, j, m_length);
      v.min_length = RESTEP_READ(b2DistanceJoint, j, m_minLength);
      v.max_length = RESTEP_READ(b2DistanceJoint, j, m_maxLength);
      break;
    case JointValues::motor:
      v.linear_offset = pair_of(RESTEP_READ(b2MotorJoint, j, m_linearOffset));
      v.angular_offset = RESTEP_READ(b2MotorJoint, j, m_angularOffset);
      v.max_force = RESTEP_READ(b2MotorJoint, j, m_maxForce);
      v.max_torque = RESTEP_READ(b2MotorJoint, j, m_maxTorque);
      v.correction = RESTEP_READ(b2MotorJoint, j, m_correctionFactor);
      break;
    case JointValues::friction:
      v.max_force = RESTEP_READ(b2FrictionJoint, j, m_maxForce);
      v.max_torque = RESTEP_READ(b2FrictionJoint, j, m_maxTorque);
      break;
    case JointValues::pulley: break;
    case JointValues::gear: v.ratio = RESTEP_READ(b2GearJoint, j, m_ratio); break;
    case JointValues::mouse:
      RESTEP_READ_SPRING(b2MouseJoint);
      v.target = pair_of(RESTEP_READ(b2MouseJoint, j, m_targetA));
      v.max_force = RESTEP_READ(b2MouseJoint, j, m_maxForce);
      break;
  }
}

// What SetLength, SetMinLength and SetMaxLength clear. Zeros for other joints.
inline std::array<float, 3> distance_impulses(const b2Joint& j) {
  if (j.GetType() != e_distanceJoint) return {};
  return {{RESTEP_READ(b2DistanceJoint, j, m_impulse), RESTEP_READ(b2DistanceJoint, j, m_lowerImpulse),
           RESTEP_READ(b2DistanceJoint, j, m_upperImpulse)}};
}

#undef RESTEP_READ_SPRING
#undef RESTEP_READ_MOTOR
#undef RESTEP_READ

}  // namespace restep_tap
