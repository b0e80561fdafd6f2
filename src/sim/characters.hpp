#pragma once

#include <vector>

#include "sim/run.hpp"

namespace restep {

// To the engine a character is a kinematic capsule, which other bodies bump into. It moves once a frame, after the
// step, so that it sees where its platform has got to.

// Where a character's foot was before the step, in the frame of what it stood on and in the world's.
struct Footing {
  Id character = no_id;
  Id body = no_id;
  Vec local;
  Vec world;
  Vec belt;  // How far a conveyor takes it.
};

// A raft may have fallen asleep under a character's weight, which has now changed or gone.
void wake_bearer(Run& run, const Effort& weight);
void place_character(Run& run, Id id, Vec position);
inline CapsuleSize size_of(const Character& character) {
  return {.radius = character.radius, .length = character.length};
}
// A character shrinks at once. It grows with its feet in place, as far as there is room, and goes on growing in later
// frames as room appears.
void resize_character(Run& run, Id id, CapsuleSize from, CapsuleSize to);
void steer_character(Run& run, Id id, const Effect& effect);
// Before the step: adds their weight and their pushing to the frame's pushes.
std::vector<Footing> brace_characters(Run& run);
void move_characters(Run& run, const std::vector<Footing>& footings);

}  // namespace restep
