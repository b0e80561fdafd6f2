#include "sim/script/kinematic_moves.hpp"

#include <cmath>

namespace restep {

void KinematicMoves::start(Id body, std::optional<Vec> position, std::optional<double> angle) {
  const BodyInfo now = world_.body(body);
  if (!now.enabled) return;
  Destination& goal = destinations_[body];
  if (position) goal.position = position;
  if (angle) goal.angle = angle;
  world_.set_velocity(body, goal.position ? (*goal.position - now.pose.origin) / frame_time_ : now.velocity,
                      goal.angle ? (*goal.angle - now.angle) / frame_time_ : now.omega);
  world_.set_awake(body, true);
}

void KinematicMoves::finish() {
  constexpr double close_enough = 1e-3;
  for (const auto& [id, goal] : destinations_) {
    // The engine caps speeds, so a long move may have fallen short.
    const BodyInfo body = world_.body(id);
    const double short_by = length(goal.position.value_or(body.pose.origin) - body.pose.origin) +
                            std::abs(goal.angle.value_or(body.angle) - body.angle);
    if (short_by > close_enough) world_.teleport(id, goal.position, goal.angle);
    arrived_.push_back(id);
  }
  destinations_.clear();
}

void KinematicMoves::stop_arrived(const Registry& entities) {
  for (const Id id : arrived_) {
    if (entities.exists(id)) world_.set_velocity(id, {}, 0);
  }
  arrived_.clear();
}

}  // namespace restep
