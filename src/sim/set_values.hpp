#pragma once

#include "sim/live_reading.hpp"

namespace restep {

// The `set` action. With no_id, it sets the world.
void set_values(Run& run, Id target, const Node& values, LiveReading& reading);

}  // namespace restep
