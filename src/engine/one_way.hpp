#pragma once

#include <cstdint>

#include "engine/touch.hpp"

namespace restep {

// A one-way collider is solid only to what comes from above. What comes from the side may still land on it later.
enum class Approach : std::uint8_t { from_above, from_side, from_below };

// `from_above` if neither collider is one-way. `was_resting` is for a pair whose solid contact ended only because `set`
// gave one of them a new shape; it stays on top however deep the new shape reaches.
Approach approach_of(const EngineCore& engine, const b2Contact& contact, const Touch& touch, bool was_resting = false);

}  // namespace restep
