#pragma once

#include "importers/values.hpp"
#include "scene/spec/source.hpp"

namespace restep {

// Whether a parsed file is an LDtk project, or one of its separate level files.
bool is_ldtk(const Node& root);

// Restates an LDtk project as a Tiled map, which `read_tiled` then reads. A grid or a layer of tiles becomes a tile
// layer with a chunk for each level, so that outlines merge across levels. A grid's values become tiles whose class is
// the value's name, and entities become objects. The nodes keep their places in the project's files.
Node tiled_map_of_ldtk(const Node& project, const LevelRequest& request, LevelWarnings& warnings);

}  // namespace restep
