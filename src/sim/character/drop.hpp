#pragma once

// After `drop_through`, a character ignores the one-way colliders in `dropping_through` until it is clear of them.
#include "sim/run.hpp"

namespace restep {

// Before it moves by `distance`: adds the colliders that continue the surface, such as a bridge's next planks.
void widen_drop(const Run& run, const Character& character, CharacterState& state, double distance);
// After it has moved: forgets the colliders that it has left behind.
void finish_drop(const Run& run, Id id, CharacterState& state);

}  // namespace restep
