#pragma once

// A joint is created with Box2D's defaults, and its parameters are then written straight into it. Building, `set` and
// restoring all work that way, so none of them wakes a body or drops an impulse as Box2D's setters do.

#include <array>

#include "base/archive.hpp"
#include "engine/core.hpp"

namespace restep {

// Sets `record.joint`. `ground` takes the place of body a in a joint to the world. Only a gear uses `geared`.
void create_joint(JointRecord& record, b2Body& ground, bool collide_connected, std::array<b2Joint*, 2> geared);
// Once, after creation. Places the anchors, and records the pose that keys such as `length` default to.
void anchor_joint(JointRecord& record, const Joint& spec);
// Writes every key that `set` may change.
void configure_joint(JointRecord& record, const Joint& spec);
// All zeros for a disabled joint.
JointInfo measure_joint(const JointRecord& record, float step_time);
// Its parameters, its accumulated impulses, and the directions that Box2D's reaction getters read.
template <class Archive>
void transfer_joint(Archive& archive, JointRecord& record);

}  // namespace restep
