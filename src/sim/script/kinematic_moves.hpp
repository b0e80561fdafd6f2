#pragma once

#include <map>
#include <optional>
#include <vector>

#include "driver/registry.hpp"
#include "engine/world.hpp"

namespace restep {

// The `move_to` action. It gives a kinematic body the velocity that takes it to a pose in one frame, so that the body
// carries and pushes what it meets.
class KinematicMoves {
 public:
  KinematicMoves(World& world, double frame_time) : world_(world), frame_time_(frame_time) {}

  // In metres and radians. Wakes the body. A disabled body stays where it is.
  void start(Id body, std::optional<Vec> position, std::optional<double> angle);
  void cancel(Id body) { destinations_.erase(body); }
  // After the frame's last substep. Teleports a body that the engine's speed cap kept from arriving.
  void finish();
  // Before the next frame's actions. Sets the velocity of the bodies that have arrived to zero.
  void stop_arrived(const Registry& entities);

  template <class Archive>
  friend void transfer(Archive& archive, KinematicMoves& moves) {
    archive(moves.arrived_);
  }

 private:
  struct Destination {
    std::optional<Vec> position;
    std::optional<double> angle;
  };

  World& world_;
  double frame_time_;
  std::map<Id, Destination> destinations_;
  std::vector<Id> arrived_;
};

}  // namespace restep
