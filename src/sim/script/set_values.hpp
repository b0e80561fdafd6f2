#pragma once

#include "driver/runtime_context.hpp"
#include "scene/load/compiled_action.hpp"
#include "sim/run.hpp"

namespace restep {

// The `set` action. With no_id, it sets the world.
void set_values(Run& run, Id target, SetTables values, RuntimeEvalContext& context);

}  // namespace restep
