#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "engine/core.hpp"

namespace restep {

// Adds up the contact impulses on each body that has a `break_speed`. It keeps nothing from one frame to the next, so
// a snapshot has nothing of it.
class Breakables {
 public:
  // After a change to the body's type or `break_speed`.
  void index(BodyRecord& record);
  void remove(Id body) { bodies_.erase(body); }

  // Before each engine step.
  void begin_step();
  bool is_watching() const { return !impacts_.empty(); }
  void add_impulse(const b2Contact& contact, const b2ContactImpulse& impulse);
  // After a frame's last step: the bodies that break, in rising order.
  std::vector<Id> take_broken_bodies();

 private:
  struct ImpactAccumulator {
    b2Vec2 start_velocity;
    Vec contact_impulse;
  };

  std::map<Id, BodyRecord*> bodies_;
  std::unordered_map<Id, ImpactAccumulator> impacts_;
};

}  // namespace restep
