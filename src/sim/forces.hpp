#pragma once

#include <map>
#include <set>
#include <vector>

#include "engine/world.hpp"

namespace restep {

// A force through a body's centre of mass, and a torque about it. In SI units, in the world's frame.
struct ExternalForce {
  Id body = no_id;
  Vec force;
  double torque = 0;
  bool keeps_awake = true;
};

template <class Archive>
void transfer(Archive& archive, ExternalForce& p) {
  archive(p.body, p.force, p.torque);
}

// Box2D clears forces after each step, so this class applies them again in each substep of a frame.
class Forces {
 public:
  explicit Forces(World& world) : world_(world) {}

  // For the coming frame only.
  void add(const ExternalForce& push) { this_frame_.push_back(push); }
  // Applies the body's `force` and `torque` keys in every frame, instead of any that it held before.
  void hold(Id id, const Body& body) {
    held_.erase(id);
    if (body.force != Vec{} || body.torque != 0) held_[id] = {.body = id, .force = body.force, .torque = body.torque};
  }
  void remove_body(Id id) {
    held_.erase(id);
    if (!this_frame_.empty()) removed_.insert(id);
  }

  void begin_frame() {
    for (const auto& entry : held_) add(entry.second);
  }
  void apply() const {
    for (const ExternalForce& push : this_frame_) {
      if (!removed_.contains(push.body)) world_.apply_force(push.body, push.force, push.torque, push.keeps_awake);
    }
  }
  void end_frame() {
    this_frame_.clear();
    removed_.clear();
  }

  template <class Archive>
  friend void transfer(Archive& archive, Forces& forces) {
    archive(forces.held_);
  }

 private:
  World& world_;
  std::map<Id, ExternalForce> held_;
  std::vector<ExternalForce> this_frame_;
  std::set<Id> removed_;  // Bodies that `this_frame_` may still name.
};

}  // namespace restep
