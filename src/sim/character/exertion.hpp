#pragma once

// The forces that a character applies to dynamic bodies.
#include <cmath>
#include <optional>

#include "sim/character/collision.hpp"

namespace restep {

// Along the character's own up, so it is never above 0.
inline double upward_gravity(const Run& run, const Character& character) {
  return -std::abs(run.world.gravity().y * character.gravity_scale);
}

void wake_ground_body(Run& run, const AppliedForce& weight);
// Whether the ground is a body that is too light to take the character along as it tips or rolls.
bool gives_way(Run& run, const CharacterCollision& collision, const CharacterHit& ground);

// Before the step, applies its weight to what it stands on.
void press_ground(Run& run, CharacterState& state, const CharacterCollision& collision,
                  const std::optional<CharacterHit>& ground);
// After the step. If its weight has thrown the ground, which was as `before` says, this puts the ground back.
void catch_thrown_ground(Run& run, const Character& character, AppliedForce& weight, const BodyInfo& before, Vec point);
// Before the step, pushes the body in its way. `carried` is the velocity of its ground.
void push_ahead(Run& run, CharacterState& state, const CharacterCollision& collision, Vec carried);

}  // namespace restep
