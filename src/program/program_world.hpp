#pragma once

#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "driver/run_view.hpp"

namespace restep {

// A program's bodies and joints, as it last reported them. Nothing is simulated here: centres of mass, anchors and
// joints' lengths follow from the poses, in single precision as in Box2D.
class ProgramWorld final : public RunView {
 public:
  using RunView::RunView;

  void add_body(Id id, const Body& body);
  // Takes all but its pose, velocity and sleep. Returns whether it now looks different.
  bool update_body(Id id, const Body& body);
  void teleport(Id id, Vec position, double angle);
  // Remove its joints first.
  void remove_body(Id id);
  void add_joint(Id id, Id a, Id b, const Joint& joint);
  void update_joint(Id id, const Joint& joint);
  // For an engine that keeps only directions: the turns that its bodies have made so far aren't in a new joint's angle.
  void drop_whole_turns(Id id);
  void remove_joint(Id id);
  void set_gravity(Vec gravity) { gravity_ = gravity; }
  // Counts a step of the program into the run's time.
  void add_step(float seconds);
  std::size_t body_count() const { return bodies_.size(); }
  bool has_joints(Id body) const { return bodies_.at(body).joints > 0; }

  // One state for each body, oldest first.
  void place_bodies(std::span<const BodyState> states);
  // As Driver::read_poses.
  void read_poses(std::vector<Id>& ids, std::vector<BodyState>& states, std::vector<Event>& changes);

  BodyInfo body(Id id) const override;
  Vec position(Id id) const override;
  void for_each_body(const std::function<void(const BodyInfo&)>& visit) const override;
  JointInfo joint(Id id) const override;
  std::pair<Id, Id> bodies_of(Id joint) const override { return joints_.at(joint).bodies; }
  Vec gravity() const override { return gravity_; }

 private:
  struct KnownBody {
    BodyState state;
    Motion motion = Motion::fixed;
    bool enabled = true;
    bool was_awake = false;  // At the last frame.
    float mass = 0;
    float inertia = 0;
    float gravity_scale = 1;
    Vec local_center;
    int joints = 0;
  };
  struct KnownJoint {
    Joint spec;
    std::pair<Id, Id> bodies;
    Vec local_anchor_a;
    Vec local_anchor_b;
    float reference_angle = 0;
  };

  static BodyInfo info_of(const KnownBody& body);

  std::map<Id, KnownBody> bodies_;
  std::map<Id, KnownJoint> joints_;
  Vec gravity_;
};

}  // namespace restep
