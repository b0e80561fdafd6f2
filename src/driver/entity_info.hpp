#pragma once

#include "driver/run_view.hpp"
#include "geometry/convex.hpp"

namespace restep {

// What traces and pictures know of an entity: its name, kind and outlines, in scene units.
EntityInfo entity_info(const RunView& run, Id id);
// `scale` is the number of scene units in a metre.
Outline outline_of(const Convex& convex, double scale);

}  // namespace restep
