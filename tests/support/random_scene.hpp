#pragma once

#include "support/dice.hpp"

namespace restep {

// The keys of a shape with area, about `reach` from its origin to its rim.
std::string random_solid(Dice& dice, double reach);
// The keys of a segment, polyline or heightfield.
std::string random_line(Dice& dice, double reach);

struct Mix {
  // Without contacts nothing is chaotic, so two runs that differ by rounding stay close.
  bool contacts = true;
};

// A walled yard with every kind of thing in it, changed by every kind of action. All its bodies are destroyed in the
// last frame but one.
std::string random_scene(int seed, Mix mix = {});

}  // namespace restep
