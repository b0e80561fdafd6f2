#pragma once

#include <cstdint>

#include "sim/character/collision.hpp"

namespace restep {

// One frame of a character's own movement: its capsule is cast and slid.
class CharacterMover {
 public:
  CharacterMover(const CharacterCollision& collision, CharacterState& state)
      : collision_(collision), state_(state), at_(state.position) {}

  // Along whatever it meets, but for the body that carries it.
  void carry(Vec motion, Id carrier);
  void walk(double across, double gravity, double dt);
  void drive(Vec motion);
  // Sets what it touches, from where it has got to.
  void update_contact_flags();

 private:
  int parts_for(Vec motion) const;
  double move_across(Vec& at, double across, bool enters_ledges) const;
  void move_upright(double rise);
  bool step_up(double across);
  bool is_at_ledge(double across) const;
  bool keep_to_ground(Vec from);
  double height_of(Vec point) const { return dot(point, collision_.up); }

  const CharacterCollision& collision_;
  CharacterState& state_;
  Vec& at_;
  double foothold_ = 0;         // The height of the point that it stands on.
  std::int8_t stopped_by_ = 0;  // The side of what stopped its walk, which may be a step with no room above it.
};

}  // namespace restep
