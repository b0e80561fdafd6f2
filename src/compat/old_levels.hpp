#pragma once

#include <string_view>

#include "base/node.hpp"

namespace restep {

// For levels in traces and snapshots of formats 1 and 2. These must never change.

// Takes out of a parsed level, tileset or template what format 1's release didn't notice.
void rewrite_as_format_1(Node& node);
// Whether its name made a layer solid: any layer, and an IntGrid of LDtk.
bool was_solid_layer_name(std::string_view name);
bool was_solid_int_grid_name(std::string_view name);

}  // namespace restep
