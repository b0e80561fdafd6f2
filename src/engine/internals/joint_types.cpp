#include "engine/internals/joint_types.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <type_traits>
#include <utility>

#include "engine/internals/state_fields.hpp"

// Each of Box2D's joint classes has one overload of `configure`, `measure` and `transfer_fields`. There is no fallback,
// so a new type doesn't compile until it has all three.

namespace restep {
namespace {

template <class Class, class Definition>
struct Box2DJoint {};

// Calls `visit` with the Box2D class and definition that implement this type.
template <class Visit>
void visit_class(JointType type, const Visit& visit) {
  switch (type) {
    case JointType::revolute: return visit(Box2DJoint<b2RevoluteJoint, b2RevoluteJointDef>());
    case JointType::prismatic: return visit(Box2DJoint<b2PrismaticJoint, b2PrismaticJointDef>());
    case JointType::wheel: return visit(Box2DJoint<b2WheelJoint, b2WheelJointDef>());
    case JointType::fixed: return visit(Box2DJoint<b2WeldJoint, b2WeldJointDef>());
    case JointType::distance:
    case JointType::rope:
    case JointType::spring: return visit(Box2DJoint<b2DistanceJoint, b2DistanceJointDef>());
    case JointType::motor: return visit(Box2DJoint<b2MotorJoint, b2MotorJointDef>());
    case JointType::friction: return visit(Box2DJoint<b2FrictionJoint, b2FrictionJointDef>());
    case JointType::pulley: return visit(Box2DJoint<b2PulleyJoint, b2PulleyJointDef>());
    case JointType::gear: return visit(Box2DJoint<b2GearJoint, b2GearJointDef>());
    case JointType::mouse: return visit(Box2DJoint<b2MouseJoint, b2MouseJointDef>());
  }
}

template <class Visit>
void visit_joint(const JointRecord& record, const Visit& visit) {
  visit_class(record.type, [&]<class Class, class Definition>(Box2DJoint<Class, Definition>) {
    visit(static_cast<Class&>(*record.joint));
  });
}

// Parts that several joints share.

template <class Class>
void configure_motor(Class& joint, float& strength, float& lower, float& upper, const JointRecord& record,
                     const Joint& spec) {
  const auto limits_before = std::tuple(joint.m_enableLimit, lower, upper);
  strength = to_b2(spec.max_motor.value_or(0));
  joint.m_enableMotor =
      spec.motor_enabled && (record.rules.uses_box2d_setters ? spec.max_motor.has_value() : strength > 0);
  joint.m_motorSpeed = to_b2(spec.motor_speed);
  joint.m_enableLimit = spec.limits_enabled && spec.limits.has_value();
  lower = to_b2(spec.limits.value_or(Vec{}).x);
  upper = to_b2(spec.limits.value_or(Vec{}).y);
  // As EnableLimit and SetLimits do.
  if (record.rules.uses_box2d_setters && limits_before != std::tuple(joint.m_enableLimit, lower, upper))
    joint.m_lowerImpulse = joint.m_upperImpulse = 0;
}

// A unit axis keeps the bits that it would have in a plain Box2D program.
b2Vec2 unit_axis(Vec axis, const JointRecord& record) {
  return to_b2(record.rules.takes_values_verbatim || std::abs(length(axis) - 1) < 1e-6 ? axis : normalized(axis));
}

// Returns whether the spring is given by `hertz`, which the caller must then convert.
template <class Class>
bool configure_spring(Class& joint, const Joint& spec) {
  joint.m_stiffness = to_b2(spec.stiffness.value_or(0));
  joint.m_damping = to_b2(spec.damping.value_or(0));
  return spec.hertz.has_value();
}

template <class Class>
void set_linear_spring(Class& joint, double hertz, double damping_ratio) {
  b2LinearStiffness(joint.m_stiffness, joint.m_damping, to_b2(hertz), to_b2(damping_ratio), joint.m_bodyA,
                    joint.m_bodyB);
}

// Of anchor b from anchor a.
struct Separation {
  Vec offset;
  Vec velocity;
};

double distance_outside(double value, double low, double high) { return std::max({0.0, low - value, value - high}); }

template <class Class>
void measure_along_axis(const Class& joint, const Separation& apart, JointInfo& info) {
  const Vec axis = from_b2(joint.m_bodyA->GetWorldVector(joint.m_localXAxisA));
  info.translation = dot(apart.offset, axis);
  info.speed = dot(apart.velocity, axis);
  const double overrun = distance_outside(info.translation, joint.m_lowerTranslation, joint.m_upperTranslation);
  info.error = length({cross(axis, apart.offset), joint.m_enableLimit ? overrun : 0});
}

void measure_turning(const b2Joint& joint, JointInfo& info) {
  info.turns = true;
  info.speed = joint.m_bodyB->GetAngularVelocity() - joint.m_bodyA->GetAngularVelocity();
}

// Revolute

void configure(b2RevoluteJoint& joint, const JointRecord& record, const Joint& spec) {
  joint.m_referenceAngle = record.reference_angle;
  configure_motor(joint, joint.m_maxMotorTorque, joint.m_lowerAngle, joint.m_upperAngle, record, spec);
}

void measure(const b2RevoluteJoint& joint, const Separation& apart, JointInfo& info) {
  info.error = length(apart.offset);
  measure_turning(joint, info);
}

void transfer_fields(auto& archive, b2RevoluteJoint& j) {
  archive(j.m_localAnchorA, j.m_localAnchorB, j.m_impulse, j.m_lowerImpulse, j.m_upperImpulse, j.m_referenceAngle,
          j.m_enableLimit, j.m_enableMotor, j.m_motorSpeed, j.m_motorImpulse, j.m_maxMotorTorque, j.m_lowerAngle,
          j.m_upperAngle);
}

// Prismatic

void configure(b2PrismaticJoint& joint, const JointRecord& record, const Joint& spec) {
  joint.m_referenceAngle = record.reference_angle;
  configure_motor(joint, joint.m_maxMotorForce, joint.m_lowerTranslation, joint.m_upperTranslation, record, spec);
  joint.m_localXAxisA = unit_axis(spec.axis.value_or(Vec{1, 0}), record);
  joint.m_localXAxisA.Normalize();  // As Box2D's constructor does. The wheel joint's doesn't.
  joint.m_localYAxisA = b2Cross(1.0F, joint.m_localXAxisA);
}

void measure(const b2PrismaticJoint& joint, const Separation& apart, JointInfo& info) {
  measure_along_axis(joint, apart, info);
}

void transfer_fields(auto& archive, b2PrismaticJoint& j) {
  archive(j.m_localAnchorA, j.m_localAnchorB, j.m_impulse, j.m_lowerImpulse, j.m_upperImpulse, j.m_referenceAngle,
          j.m_enableLimit, j.m_enableMotor, j.m_motorSpeed, j.m_motorImpulse, j.m_localXAxisA, j.m_localYAxisA,
          j.m_lowerTranslation, j.m_upperTranslation, j.m_maxMotorForce, j.m_axis, j.m_perp);
}

// Wheel

void configure(b2WheelJoint& joint, const JointRecord& record, const Joint& spec) {
  configure_motor(joint, joint.m_maxMotorTorque, joint.m_lowerTranslation, joint.m_upperTranslation, record, spec);
  joint.m_localXAxisA = unit_axis(spec.axis.value_or(Vec{0, 1}), record);
  joint.m_localYAxisA = b2Cross(1.0F, joint.m_localXAxisA);
  if (configure_spring(joint, spec) || !spec.stiffness)
    set_linear_spring(joint, spec.hertz.value_or(4), spec.damping_ratio.value_or(spec.hertz ? 0 : 0.7));
}

void measure(const b2WheelJoint& joint, const Separation& apart, JointInfo& info) {
  measure_along_axis(joint, apart, info);
  measure_turning(joint, info);
}

void transfer_fields(auto& archive, b2WheelJoint& j) {
  archive(j.m_localAnchorA, j.m_localAnchorB, j.m_impulse, j.m_lowerImpulse, j.m_upperImpulse, j.m_enableLimit,
          j.m_enableMotor, j.m_motorSpeed, j.m_motorImpulse, j.m_localXAxisA, j.m_localYAxisA, j.m_lowerTranslation,
          j.m_upperTranslation, j.m_stiffness, j.m_damping, j.m_maxMotorTorque, j.m_springImpulse, j.m_ax, j.m_ay);
}

// Fixed

void configure(b2WeldJoint& joint, const JointRecord& record, const Joint& spec) {
  joint.m_referenceAngle = record.reference_angle;
  if (!configure_spring(joint, spec)) return;
  // Not b2AngularStiffness, which takes each inertia about the body's origin and so depends on where that is.
  const float inverse = joint.m_bodyA->m_invI + joint.m_bodyB->m_invI;
  const float inertia = inverse > 0 ? 1 / inverse : 0;
  const float omega = 2 * b2_pi * to_b2(*spec.hertz);
  joint.m_stiffness = inertia * omega * omega;
  joint.m_damping = 2 * inertia * to_b2(spec.damping_ratio.value_or(0)) * omega;
}

void measure(const b2WeldJoint& /*joint*/, const Separation& apart, JointInfo& info) {
  info.error = length(apart.offset);
}

void transfer_fields(auto& archive, b2WeldJoint& j) {
  archive(j.m_localAnchorA, j.m_localAnchorB, j.m_impulse, j.m_referenceAngle, j.m_stiffness, j.m_damping);
}

// Distance, rope and spring

void configure(b2DistanceJoint& joint, const JointRecord& record, const Joint& spec) {
  if (configure_spring(joint, spec)) set_linear_spring(joint, *spec.hertz, spec.damping_ratio.value_or(0));
  // Box2D always has length limits, so "no limit" is a value that can't be reached. A minimum of 0 wouldn't do: it
  // would brake a body that falls through its anchor.
  constexpr float no_limit = 1e6;
  const std::array before{joint.m_length, joint.m_minLength, joint.m_maxLength};
  joint.m_length = std::max(spec.length ? to_b2(*spec.length) : record.built_length, b2_linearSlop);
  const bool is_soft = spec.type == JointType::spring || spec.hertz > 0 || spec.stiffness > 0;
  joint.m_minLength = is_soft || spec.type == JointType::rope ? -no_limit : joint.m_length;
  joint.m_maxLength = is_soft ? no_limit : joint.m_length;
  if (spec.min_length || spec.max_length) {
    joint.m_minLength = spec.min_length > 0 ? to_b2(spec.min_length.value_or(0)) : -no_limit;
    joint.m_maxLength = std::max(to_b2(spec.max_length.value_or(no_limit)), b2_linearSlop);
  }
  if (record.rules.uses_box2d_setters) {
    // As SetLength, SetMinLength and SetMaxLength do.
    if (joint.m_length != before[0]) joint.m_impulse = 0;
    if (joint.m_minLength != before[1]) joint.m_lowerImpulse = 0;
    if (joint.m_maxLength != before[2]) joint.m_upperImpulse = 0;
    return;
  }
  // Box2D would go on applying the accumulated impulse of a part that it no longer solves.
  if (joint.m_minLength == joint.m_maxLength) {
    joint.m_lowerImpulse = joint.m_upperImpulse = 0;
  } else if (joint.m_stiffness == 0) {
    joint.m_impulse = 0;
  }
}

void measure(const b2DistanceJoint& joint, const Separation& apart, JointInfo& info) {
  info.speed = dot(apart.velocity, normalized(apart.offset));
  info.error = distance_outside(info.length, joint.m_minLength, joint.m_maxLength);
}

void transfer_fields(auto& archive, b2DistanceJoint& j) {
  archive(j.m_localAnchorA, j.m_localAnchorB, j.m_impulse, j.m_lowerImpulse, j.m_upperImpulse, j.m_stiffness,
          j.m_damping, j.m_length, j.m_minLength, j.m_maxLength, j.m_u);
}

// Motor

void configure(b2MotorJoint& joint, const JointRecord& record, const Joint& spec) {
  joint.m_maxForce = to_b2(spec.max_force);
  joint.m_maxTorque = to_b2(spec.max_torque);
  joint.m_linearOffset = spec.linear_offset ? to_b2(*spec.linear_offset) : record.built_offset;
  joint.m_angularOffset = spec.angular_offset ? to_b2(*spec.angular_offset) : record.reference_angle;
  joint.m_correctionFactor = to_b2(spec.correction);
}

void measure(const b2MotorJoint& /*joint*/, const Separation& /*apart*/, JointInfo& /*info*/) {}

void transfer_fields(auto& archive, b2MotorJoint& j) {
  archive(j.m_maxForce, j.m_maxTorque, j.m_linearImpulse, j.m_angularImpulse, j.m_linearOffset, j.m_angularOffset,
          j.m_correctionFactor);
}

// Friction

void configure(b2FrictionJoint& joint, const JointRecord& /*record*/, const Joint& spec) {
  joint.m_maxForce = to_b2(spec.max_force);
  joint.m_maxTorque = to_b2(spec.max_torque);
}

void measure(const b2FrictionJoint& /*joint*/, const Separation& /*apart*/, JointInfo& /*info*/) {}

void transfer_fields(auto& archive, b2FrictionJoint& j) {
  archive(j.m_localAnchorA, j.m_localAnchorB, j.m_maxForce, j.m_maxTorque, j.m_linearImpulse, j.m_angularImpulse);
}

// Pulley

void configure(b2PulleyJoint& joint, const JointRecord& record, const Joint& spec) {
  joint.m_groundAnchorA = to_b2(spec.ground_a);
  joint.m_groundAnchorB = to_b2(spec.ground_b);
  joint.m_lengthA = spec.length_a ? to_b2(*spec.length_a) : record.built_offset.x;
  joint.m_lengthB = spec.length_b ? to_b2(*spec.length_b) : record.built_offset.y;
  joint.m_ratio = to_b2(spec.ratio);
  joint.m_constant = joint.m_lengthA + joint.m_ratio * joint.m_lengthB;
}

void measure(const b2PulleyJoint& joint, const Separation& /*apart*/, JointInfo& info) {
  const double a = joint.GetCurrentLengthA();
  const double b = joint.GetCurrentLengthB();
  info.length = a + joint.m_ratio * b;
  info.translation = b - joint.m_lengthB;
  info.speed = dot(from_b2(joint.m_bodyB->GetLinearVelocityFromWorldPoint(joint.GetAnchorB())),
                   normalized(from_b2(joint.GetAnchorB() - joint.m_groundAnchorB)));
  info.error = std::abs(info.length - joint.m_constant);
}

void transfer_fields(auto& archive, b2PulleyJoint& j) {
  archive(j.m_localAnchorA, j.m_localAnchorB, j.m_groundAnchorA, j.m_groundAnchorB, j.m_lengthA, j.m_lengthB, j.m_ratio,
          j.m_constant, j.m_impulse, j.m_uB);
}

// Gear

// A joint's angle or translation, in the order of operations of b2GearJoint's constructor.
float gear_coordinate(const b2Joint& joint) {
  const b2Body& base = *joint.m_bodyA;
  const b2Body& moving = *joint.m_bodyB;
  if (joint.GetType() == e_revoluteJoint)
    return moving.GetAngle() - base.GetAngle() - static_cast<const b2RevoluteJoint&>(joint).m_referenceAngle;
  const auto& slider = static_cast<const b2PrismaticJoint&>(joint);
  const b2Vec2 anchor =
      b2MulT(base.m_xf.q, b2Mul(moving.m_xf.q, slider.m_localAnchorB) + (moving.m_xf.p - base.m_xf.p));
  return b2Dot(anchor - slider.m_localAnchorA, slider.m_localXAxisA);
}

// As b2GearJoint::SetRatio, it keeps the constant that the gear was built with.
void configure(b2GearJoint& joint, const JointRecord& /*record*/, const Joint& spec) {
  joint.m_ratio = to_b2(spec.ratio);
}

void measure(const b2GearJoint& joint, const Separation& /*apart*/, JointInfo& info) { measure_turning(joint, info); }

void transfer_fields(auto& archive, b2GearJoint& j) {
  archive(j.m_localAnchorA, j.m_localAnchorB, j.m_localAnchorC, j.m_localAnchorD, j.m_localAxisC, j.m_localAxisD,
          j.m_referenceAngleA, j.m_referenceAngleB, j.m_constant, j.m_ratio, j.m_impulse, j.m_JvAC, j.m_JwA);
}

// Mouse

void configure(b2MouseJoint& joint, const JointRecord& record, const Joint& spec) {
  joint.m_targetA = spec.target ? to_b2(*spec.target) : record.built_offset;
  joint.m_maxForce = to_b2(spec.max_force);
  if (configure_spring(joint, spec) || !spec.stiffness)
    set_linear_spring(joint, spec.hertz.value_or(5), spec.damping_ratio.value_or(spec.hertz ? 0 : 0.7));
}

void measure(const b2MouseJoint& /*joint*/, const Separation& /*apart*/, JointInfo& /*info*/) {}

void transfer_fields(auto& archive, b2MouseJoint& j) {
  archive(j.m_localAnchorB, j.m_targetA, j.m_stiffness, j.m_damping, j.m_maxForce, j.m_impulse);
}

}  // namespace

void create_joint(JointRecord& record, b2Body& ground, bool collide_connected, std::array<b2Joint*, 2> geared) {
  visit_class(record.type, [&]<class Class, class Definition>(Box2DJoint<Class, Definition>) {
    Definition definition;
    definition.bodyA = record.a != nullptr ? record.a->body : &ground;
    definition.bodyB = record.b->body;
    definition.collideConnected = collide_connected;
    definition.userData.pointer = reinterpret_cast<uintptr_t>(&record);
    if constexpr (std::is_same_v<Class, b2GearJoint>)
      std::tie(definition.joint1, definition.joint2) = std::pair(geared[0], geared[1]);
    record.joint = ground.GetWorld()->CreateJoint(&definition);
    // Box2D leaves these unset until the first step, and the reaction force reads them.
    [[maybe_unused]] Class& joint = *static_cast<Class*>(record.joint);
    if constexpr (std::is_same_v<Class, b2DistanceJoint>) joint.m_u.SetZero();
    if constexpr (std::is_same_v<Class, b2PulleyJoint>) joint.m_uB.SetZero();
    if constexpr (std::is_same_v<Class, b2GearJoint>)
      std::tie(joint.m_JvAC, joint.m_JwA) = std::pair(b2Vec2_zero, 0.0F);
  });
}

void anchor_joint(JointRecord& record, const Joint& spec) {
  const b2Body& a = *record.joint->m_bodyA;
  const b2Body& b = *record.joint->m_bodyB;
  b2Vec2 on_a = to_b2(spec.anchor_a.value_or(Vec{}));
  b2Vec2 on_b = to_b2(spec.anchor_b.value_or(Vec{}));
  if (spec.anchor) {
    on_a = a.GetLocalPoint(to_b2(*spec.anchor));
    on_b = b.GetLocalPoint(to_b2(*spec.anchor));
  } else if (!spec.anchor_a && !spec.anchor_b && record.joint->GetType() != e_distanceJoint &&
             spec.type != JointType::pulley) {
    on_a = a.GetLocalPoint(b.GetPosition());
  }
  record.built_angle = b.GetAngle() - a.GetAngle();
  record.built_length = (b.GetWorldPoint(on_b) - a.GetWorldPoint(on_a)).Length();
  record.built_offset = a.GetLocalPoint(b.GetPosition());
  visit_joint(record, [&]<class Class>(Class& joint) {
    if constexpr (std::is_same_v<Class, b2PulleyJoint>) {
      record.built_offset = {b2Distance(a.GetWorldPoint(on_a), to_b2(spec.ground_a)),
                             b2Distance(b.GetWorldPoint(on_b), to_b2(spec.ground_b))};
    }
    if constexpr (std::is_same_v<Class, b2MouseJoint>) {
      joint.m_localAnchorB = on_b;
      record.built_offset = spec.anchor ? to_b2(*spec.anchor) : b.GetWorldPoint(on_b);
    } else if constexpr (std::is_same_v<Class, b2GearJoint>) {
      // Box2D's constructor took the anchors from the two joints, and the constant with a ratio of 1.
      joint.m_constant = gear_coordinate(*joint.m_joint1) + to_b2(spec.ratio) * gear_coordinate(*joint.m_joint2);
    } else if constexpr (!std::is_same_v<Class, b2MotorJoint>) {
      joint.m_localAnchorA = on_a;
      joint.m_localAnchorB = on_b;
    }
  });
}

void configure_joint(JointRecord& record, const Joint& spec) {
  if (record.joint->m_collideConnected != spec.collide_connected) {
    record.joint->m_collideConnected = spec.collide_connected;
    refilter(*record.b->body);
  }
  visit_joint(record, [&](auto& joint) { configure(joint, record, spec); });
}

JointInfo measure_joint(const JointRecord& record, float step_time) {
  if (record.joint == nullptr) return {};
  const b2Body& a = *record.joint->m_bodyA;
  const b2Body& b = *record.joint->m_bodyB;
  const b2Vec2 on_a = record.joint->GetAnchorA();
  const b2Vec2 on_b = record.joint->GetAnchorB();
  const Separation apart{
      .offset = from_b2(on_b) - from_b2(on_a),
      .velocity = from_b2(b.GetLinearVelocityFromWorldPoint(on_b)) - from_b2(a.GetLinearVelocityFromWorldPoint(on_b))};
  JointInfo info{.local_anchor_a = from_b2(a.GetLocalPoint(on_a)),
                 .local_anchor_b = from_b2(b.GetLocalPoint(on_b)),
                 .angle = b.GetAngle() - a.GetAngle() - record.reference_angle,
                 .translation = length(apart.offset),
                 .speed = length(apart.velocity),
                 .length = length(apart.offset),
                 .force = record.joint->GetReactionForce(1 / step_time).Length(),
                 .torque = std::abs(record.joint->GetReactionTorque(1 / step_time))};
  visit_joint(record, [&](const auto& joint) { measure(joint, apart, info); });
  return info;
}

template <class Archive>
void transfer_joint(Archive& archive, JointRecord& record) {
  visit_joint(record, [&](auto& joint) { transfer_fields(archive, joint); });
}
template void transfer_joint(Reader&, JointRecord&);
template void transfer_joint(Writer&, JointRecord&);

}  // namespace restep
