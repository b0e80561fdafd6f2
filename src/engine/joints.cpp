// A joint is created with Box2D's defaults, and its parameters are then written straight into it. So building, `set`
// and restoring all go one way, and none of them wakes a body or drops an impulse by the way.
#include "engine/engine.hpp"

namespace restep {

namespace {

template <class Definition>
b2Joint* create_as(Engine& engine, JointRecord& record, bool collide_connected) {
  Definition definition;
  definition.bodyA = record.a != nullptr ? record.a->body : engine.anchor;
  definition.bodyB = record.b->body;
  definition.collideConnected = collide_connected;
  definition.userData.pointer = reinterpret_cast<uintptr_t>(&record);
  return engine.world.CreateJoint(&definition);
}

bool is_link(JointType type) {
  return type == JointType::distance || type == JointType::rope || type == JointType::spring;
}

// Anchors are fixed when the joint is built.
void anchor_joint(JointRecord& record, const Joint& spec) {
  const b2Body& a = *record.joint->m_bodyA;
  const b2Body& b = *record.joint->m_bodyB;
  b2Vec2 on_a = narrow(spec.anchor_a.value_or(Vec{}));
  b2Vec2 on_b = narrow(spec.anchor_b.value_or(Vec{}));
  if (spec.anchor) {
    on_a = a.GetLocalPoint(narrow(*spec.anchor));
    on_b = b.GetLocalPoint(narrow(*spec.anchor));
  } else if (!spec.anchor_a && !spec.anchor_b && !is_link(spec.type)) {
    on_a = a.GetLocalPoint(b.GetPosition());
  }
  record.built_angle = b.GetAngle() - a.GetAngle();
  record.built_length = (b.GetWorldPoint(on_b) - a.GetWorldPoint(on_a)).Length();
  record.built_offset = a.GetLocalPoint(b.GetPosition());
  visit_joint(*record.joint, [&](auto& joint) {
    if constexpr (requires { joint.m_localAnchorA; }) {
      joint.m_localAnchorA = on_a;
      joint.m_localAnchorB = on_b;
    }
  });
}

template <class Sprung>
void tune_spring(Sprung& joint, const Joint& spec) {
  joint.m_stiffness = narrow(spec.stiffness.value_or(0));
  joint.m_damping = narrow(spec.damping.value_or(0));
  const bool wheel_default = spec.type == JointType::wheel && !spec.hertz && !spec.stiffness;
  if (!spec.hertz && !wheel_default) return;
  const float hertz = narrow(spec.hertz.value_or(4));
  const float ratio = narrow(spec.damping_ratio.value_or(wheel_default ? 0.7 : 0));
  if (spec.type != JointType::fixed)
    return b2LinearStiffness(joint.m_stiffness, joint.m_damping, hertz, ratio, joint.m_bodyA, joint.m_bodyB);
  // b2AngularStiffness takes each inertia about the body's origin, which is arbitrary.
  const float inverse = joint.m_bodyA->m_invI + joint.m_bodyB->m_invI;
  const float inertia = inverse > 0 ? 1 / inverse : 0;
  const float omega = 2 * b2_pi * hertz;
  joint.m_stiffness = inertia * omega * omega;
  joint.m_damping = 2 * inertia * ratio * omega;
}

// Limits that are never met. At a minimum of 0, Box2D would brake a body that falls through its anchor.
void tune_lengths(b2DistanceJoint& joint, const JointRecord& record, const Joint& spec) {
  constexpr float never = 1e6;
  joint.m_length = std::max(spec.length ? narrow(*spec.length) : record.built_length, b2_linearSlop);
  joint.m_minLength = spec.type == JointType::distance ? joint.m_length : -never;
  joint.m_maxLength = spec.type == JointType::spring ? never : joint.m_length;
  if (!spec.min_length && !spec.max_length) return;
  joint.m_minLength = spec.min_length > 0 ? narrow(spec.min_length.value_or(0)) : -never;
  joint.m_maxLength = std::max(narrow(spec.max_length.value_or(never)), b2_linearSlop);
}

// Box2D goes on applying the carried impulse of a part that it no longer solves.
void drop_idle_impulses(b2DistanceJoint& joint) {
  if (joint.m_minLength == joint.m_maxLength) {
    joint.m_lowerImpulse = joint.m_upperImpulse = 0;
  } else if (joint.m_stiffness == 0) {
    joint.m_impulse = 0;
  }
}

template <class Kind>
void tune(Kind& joint, const JointRecord& record, const Joint& spec) {
  const b2Vec2 limits = narrow(spec.limits.value_or(Vec{}));
  const float strength = narrow(spec.max_motor.value_or(0));
  if constexpr (requires { joint.m_referenceAngle; }) joint.m_referenceAngle = record.reference_angle;
  if constexpr (requires { joint.m_enableMotor; }) {
    joint.m_enableMotor = strength > 0;
    joint.m_motorSpeed = narrow(spec.motor_speed);
    joint.m_enableLimit = spec.limits.has_value();
  }
  if constexpr (requires { joint.m_maxMotorTorque; }) joint.m_maxMotorTorque = strength;
  if constexpr (requires { joint.m_maxMotorForce; }) joint.m_maxMotorForce = strength;
  if constexpr (requires { joint.m_lowerAngle; })
    std::tie(joint.m_lowerAngle, joint.m_upperAngle) = std::pair(limits.x, limits.y);
  if constexpr (requires { joint.m_localXAxisA; }) {
    std::tie(joint.m_lowerTranslation, joint.m_upperTranslation) = std::pair(limits.x, limits.y);
    // A unit axis keeps the bits that it would have in a plain program, where only a prismatic joint normalises it.
    const Vec axis = spec.axis.value_or(spec.type == JointType::wheel ? Vec{0, 1} : Vec{1, 0});
    joint.m_localXAxisA = narrow(std::abs(length(axis) - 1) < 1e-6 ? axis : normalized(axis));
    if (spec.type == JointType::prismatic) joint.m_localXAxisA.Normalize();
    joint.m_localYAxisA = b2Cross(1.0F, joint.m_localXAxisA);
  }
  if constexpr (requires { joint.m_stiffness; }) tune_spring(joint, spec);
  if constexpr (requires { joint.m_minLength; }) {
    tune_lengths(joint, record, spec);
    drop_idle_impulses(joint);
  }
  if constexpr (requires { joint.m_maxForce; })
    std::tie(joint.m_maxForce, joint.m_maxTorque) = std::pair(narrow(spec.max_force), narrow(spec.max_torque));
  if constexpr (requires { joint.m_linearOffset; }) {
    joint.m_linearOffset = spec.linear_offset ? narrow(*spec.linear_offset) : record.built_offset;
    joint.m_angularOffset = spec.angular_offset ? narrow(*spec.angular_offset) : record.reference_angle;
    joint.m_correctionFactor = narrow(spec.correction);
  }
}

void dismantle(Engine& engine, JointRecord& record) {
  engine.fragile_joints.erase(record.id);
  if (record.joint == nullptr) return;
  engine.world.DestroyJoint(std::exchange(record.joint, nullptr));
  refilter(*record.b->body);
}

}  // namespace

b2Joint* create_joint(Engine& engine, JointRecord& record, bool collide_connected) {
  switch (record.type) {
    case JointType::revolute: return create_as<b2RevoluteJointDef>(engine, record, collide_connected);
    case JointType::prismatic: return create_as<b2PrismaticJointDef>(engine, record, collide_connected);
    case JointType::wheel: return create_as<b2WheelJointDef>(engine, record, collide_connected);
    case JointType::fixed: return create_as<b2WeldJointDef>(engine, record, collide_connected);
    case JointType::motor: return create_as<b2MotorJointDef>(engine, record, collide_connected);
    case JointType::friction: return create_as<b2FrictionJointDef>(engine, record, collide_connected);
    default: break;
  }
  auto* link = static_cast<b2DistanceJoint*>(create_as<b2DistanceJointDef>(engine, record, collide_connected));
  link->m_u.SetZero();  // Box2D leaves it unset until the first step, and the reaction force reads it.
  return link;
}

void World::add_joint(Id id, Id a, Id b, const Joint& joint) {
  JointRecord& record = engine_->joints.add(id);
  record.type = joint.type;
  record.a = a != no_id ? &engine_->bodies[a] : nullptr;
  record.b = &engine_->bodies[b];
  if (record.a != nullptr) ++record.a->joints;
  ++record.b->joints;
  update_joint(id, joint);
}

void World::update_joint(Id id, const Joint& joint) {
  JointRecord& record = engine_->joints[id];
  if (!joint.enabled) return dismantle(*engine_, record);
  if (record.joint == nullptr) {
    record.joint = create_joint(*engine_, record, joint.collide_connected);
    anchor_joint(record, joint);
  }
  if (std::exchange(record.joint->m_collideConnected, joint.collide_connected) != joint.collide_connected)
    refilter(*record.b->body);
  record.reference_angle = joint.reference_angle ? narrow(*joint.reference_angle) : record.built_angle;
  record.break_force = narrow(joint.break_force.value_or(-1));
  record.break_torque = narrow(joint.break_torque.value_or(-1));
  if (joint.break_force || joint.break_torque) engine_->fragile_joints[id] = &record;
  visit_joint(*record.joint, [&](auto& kind) { tune(kind, record, joint); });
}

void World::remove_joint(Id id) {
  JointRecord& record = engine_->joints[id];
  dismantle(*engine_, record);
  if (record.a != nullptr) --record.a->joints;
  --record.b->joints;
  engine_->joints.remove(id);
}

void Engine::break_joints() {
  for (auto next = fragile_joints.begin(); next != fragile_joints.end();) {
    JointRecord& record = *(next++)->second;
    const bool torn =
        record.break_force >= 0 && record.joint->GetReactionForce(1 / step_time).Length() > record.break_force;
    const bool twisted =
        record.break_torque >= 0 && std::abs(record.joint->GetReactionTorque(1 / step_time)) > record.break_torque;
    if (!torn && !twisted) continue;
    dismantle(*this, record);
    events.push_back({.type = EventType::joint_break, .a = record.id});
  }
}

std::vector<Id> World::joints_of(Id body) const {
  const BodyRecord& own = engine_->bodies[body];
  std::vector<Id> ids;
  for (const b2JointEdge* edge = own.body->GetJointList(); edge != nullptr; edge = edge->next)
    ids.push_back(record_of(*edge->joint).id);
  if (ids.size() < own.joints) {
    engine_->joints.for_each([&](const JointRecord& record) {
      if (record.joint == nullptr && (record.a == &own || record.b == &own)) ids.push_back(record.id);
    });
  }
  std::ranges::sort(ids);
  return ids;
}

std::pair<Id, Id> World::bodies_of(Id joint) const {
  const JointRecord& record = engine_->joints[joint];
  return {record.a != nullptr ? record.a->id : no_id, record.b->id};
}

}  // namespace restep
