#include "engine/engine.hpp"

namespace restep {

namespace {

double beyond(double value, double low, double high) { return std::max({0.0, low - value, value - high}); }

JointReading reading_of(const Engine& engine, const JointRecord& record) {
  if (record.joint == nullptr) return {};
  const b2Body& a = *record.joint->m_bodyA;
  const b2Body& b = *record.joint->m_bodyB;
  const b2Vec2 on_a = record.joint->GetAnchorA();
  const b2Vec2 on_b = record.joint->GetAnchorB();
  const Vec apart = wide(on_b) - wide(on_a);
  const Vec sliding = wide(b.GetLinearVelocityFromWorldPoint(on_b)) - wide(a.GetLinearVelocityFromWorldPoint(on_b));
  JointReading reading{
      .local_anchor_a = wide(a.GetLocalPoint(on_a)),
      .local_anchor_b = wide(b.GetLocalPoint(on_b)),
      .angle = b.GetAngle() - a.GetAngle() - record.reference_angle,
      .translation = length(apart),
      .speed = length(sliding),
      .length = length(apart),
      .force = record.joint->GetReactionForce(1 / engine.step_time).Length(),
      .torque = std::abs(record.joint->GetReactionTorque(1 / engine.step_time)),
      .error = record.type == JointType::revolute || record.type == JointType::fixed ? length(apart) : 0,
      .turns = record.type == JointType::revolute || record.type == JointType::wheel};
  visit_joint(*record.joint, [&](const auto& joint) {
    if constexpr (requires { joint.m_localXAxisA; }) {
      const Vec axis = wide(a.GetWorldVector(joint.m_localXAxisA));
      reading.translation = dot(apart, axis);
      reading.speed = dot(sliding, axis);
      reading.error = length(
          {cross(axis, apart),
           joint.m_enableLimit ? beyond(reading.translation, joint.m_lowerTranslation, joint.m_upperTranslation) : 0});
    } else if constexpr (requires { joint.m_minLength; }) {
      reading.speed = dot(sliding, normalized(apart));
      reading.error = beyond(reading.length, joint.m_minLength, joint.m_maxLength);
    }
  });
  if (reading.turns) reading.speed = b.GetAngularVelocity() - a.GetAngularVelocity();
  return reading;
}

}  // namespace

JointReading World::joint(Id id) const { return reading_of(*engine_, engine_->joints[id]); }

double World::max_joint_error() const {
  double largest = 0;
  engine_->joints.for_each([&](const JointRecord& record) {
    if (record.b->body->IsEnabled() && (record.a == nullptr || record.a->body->IsEnabled()))
      largest = std::max(largest, reading_of(*engine_, record).error);
  });
  return largest;
}

}  // namespace restep
