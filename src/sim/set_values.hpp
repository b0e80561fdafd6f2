#pragma once

#include "scene/compiled_action.hpp"
#include "sim/live_reading.hpp"

namespace restep {

// The `set` action. With no_id, it sets the world.
void set_values(Run& run, Id target, SetTables values, LiveReading& reading);

}  // namespace restep
