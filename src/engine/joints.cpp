#include "engine/joints.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "engine/internals/joint_types.hpp"

namespace restep {
namespace {

template <class Archive>
void transfer_joint_record(Archive& archive, JointRecord& r) {
  archive(r.type, r.break_force, r.break_torque, r.reference_angle, r.built_angle, r.built_length, r.built_offset);
  if (r.type == JointType::gear) archive(r.geared);
}

}  // namespace

Joints::Joints(EngineCore& core) : core_(core) {
  const b2BodyDef definition;
  ground_ = core.world.CreateBody(&definition);
}

void Joints::save(Writer& writer) const {
  writer.count(records_.size());
  records_.for_each([&](JointRecord& record) {
    writer(record.id, record.a != nullptr ? record.a->id : no_id, record.b->id);
    transfer_joint_record(writer, record);
  });
  // Oldest first, so that creating them in turn gives Box2D's lists the same order.
  std::vector<const b2Joint*> enabled;
  for (const b2Joint* joint = core_.world.GetJointList(); joint != nullptr; joint = joint->GetNext())
    enabled.push_back(joint);
  writer.count(enabled.size());
  for (const b2Joint* joint : enabled | std::views::reverse) {
    writer(record_of(*joint).id, joint->GetCollideConnected());
    transfer_joint(writer, record_of(*joint));
  }
}

void Joints::restore(Reader& reader) {
  for (std::size_t left = reader.count(); left > 0; --left) {
    std::array<Id, 3> ids{};
    reader(ids);
    reader.require(ids[1] != ids[2], "a joint has one body");
    JointRecord& record = add_record(ids[0], ids[1], ids[2]);
    transfer_joint_record(reader, record);
    index_gear(record);
  }
  for (std::size_t left = reader.count(); left > 0; --left) {
    Id id = no_id;
    bool collide_connected = false;
    reader(id, collide_connected);
    JointRecord& record = records_[id];
    reader.require(record.joint == nullptr, "a joint is stored twice");
    enable(record, collide_connected);
    transfer_joint(reader, record);
    if (record.break_force >= 0 || record.break_torque >= 0) breakable_[id] = &record;
  }
}

JointRecord& Joints::add_record(Id id, Id a, Id b) {
  JointRecord& record = records_.add(id);
  if (a != no_id) ++(record.a = &core_.bodies[a])->joints;
  ++(record.b = &core_.bodies[b])->joints;
  return record;
}

void Joints::index_gear(const JointRecord& record) {
  if (record.type == JointType::gear) gears_.insert({{record.geared[0], record.id}, {record.geared[1], record.id}});
}

void Joints::add(Id id, Id a, Id b, const Joint& joint, std::array<Id, 2> geared) {
  JointRecord& record = add_record(id, a, b);
  record.type = joint.type;
  record.geared = geared;
  index_gear(record);
  update(id, joint);
}

std::vector<Id> Joints::gears_of(Id joint) const {
  std::vector<Id> ids;
  for (auto next = gears_.lower_bound({joint, no_id}); next != gears_.end() && next->first == joint; ++next)
    ids.push_back(next->second);
  return ids;
}

void Joints::enable(JointRecord& record, bool collide_connected) {
  std::array<b2Joint*, 2> geared{};
  for (std::size_t side = 0; side < 2 && record.type == JointType::gear; ++side) {
    const JointRecord& other = records_[record.geared[side]];
    ensure(other.joint != nullptr && (other.type == JointType::revolute || other.type == JointType::prismatic) &&
               other.b == (side == 0 ? record.a : record.b) && other.b->body->GetType() == b2_dynamicBody,
           "a gear doesn't fit its joints");
    geared[side] = other.joint;
  }
  create_joint(record, *ground_, collide_connected, geared);
}

void Joints::update(Id id, const Joint& joint) {
  JointRecord& record = records_[id];
  if (joint.type != JointType::gear || !joint.enabled) return apply(record, joint);
  // Between a slider and a hinge, the ratio has the scene's unit of length in it.
  const auto scale = [&](Id geared) {
    return records_[geared].type == JointType::prismatic ? core_.scene.world.units_per_meter : 1;
  };
  Joint in_metres = joint;
  in_metres.ratio = joint.ratio * scale(record.geared[1]) / scale(record.geared[0]);
  apply(record, in_metres);
}

void Joints::apply(JointRecord& record, const Joint& joint) {
  if (!joint.enabled) return disable(record);
  if (record.joint == nullptr) {
    enable(record, joint.collide_connected);
    anchor_joint(record, joint);
  }
  record.rules = core_.rules;
  record.reference_angle = joint.reference_angle ? to_b2(*joint.reference_angle) : record.built_angle;
  record.break_force = to_b2(joint.break_force.value_or(-1));
  record.break_torque = to_b2(joint.break_torque.value_or(-1));
  if (joint.break_force || joint.break_torque) breakable_[record.id] = &record;
  configure_joint(record, joint);
}

void Joints::disable(JointRecord& record) {
  breakable_.erase(record.id);
  if (record.joint == nullptr) return;
  // Box2D requires it. They stay disabled until the frame's end, when the simulation removes them.
  for (const Id gear : gears_of(record.id)) disable(records_[gear]);
  core_.world.DestroyJoint(std::exchange(record.joint, nullptr));
  if (core_.rules.updates_contacts_at_once) refilter(*record.b->body);
}

void Joints::remove(Id id) {
  JointRecord& record = records_[id];
  disable(record);
  if (record.a != nullptr) --record.a->joints;
  --record.b->joints;
  for (const Id joint : record.geared) gears_.erase({joint, id});
  records_.remove(id);
}

void Joints::break_overloaded() {
  const float rate = 1 / core_.step_time;
  for (auto next = breakable_.begin(); next != breakable_.end();) {
    JointRecord& record = *(next++)->second;
    const bool torn = record.break_force >= 0 && record.joint->GetReactionForce(rate).Length() > record.break_force;
    const bool twisted =
        record.break_torque >= 0 && std::abs(record.joint->GetReactionTorque(rate)) > record.break_torque;
    if (!torn && !twisted) continue;
    disable(record);
    next = breakable_.upper_bound(record.id);  // Its gears have gone too.
    core_.events.push_back({.type = EventType::joint_break, .a = record.id});
  }
}

std::vector<Id> Joints::attached_to(Id body) const {
  const BodyRecord& own = core_.bodies[body];
  std::vector<Id> ids;
  for (const b2JointEdge* edge = own.body->GetJointList(); edge != nullptr; edge = edge->next)
    ids.push_back(record_of(*edge->joint).id);
  if (ids.size() < own.joints) {
    records_.for_each([&](const JointRecord& record) {
      if (record.joint == nullptr && (record.a == &own || record.b == &own)) ids.push_back(record.id);
    });
  }
  std::ranges::sort(ids);
  return ids;
}

std::pair<Id, Id> Joints::bodies_of(Id id) const {
  const JointRecord& record = records_[id];
  return {record.a != nullptr ? record.a->id : no_id, record.b->id};
}

JointInfo Joints::info(Id id) const { return measure_joint(records_[id], core_.step_time); }

double Joints::max_error() const {
  double largest = 0;
  records_.for_each([&](const JointRecord& record) {
    if (record.b->body->IsEnabled() && (record.a == nullptr || record.a->body->IsEnabled()))
      largest = std::max(largest, measure_joint(record, core_.step_time).error);
  });
  return largest;
}

}  // namespace restep
