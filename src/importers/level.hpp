#pragma once

#include "scene/spec/source.hpp"

namespace restep {

// A R.U.B.E. scene, a Tiled map or an LDtk project, told apart by content. It is a LevelReader.
Level read_level(const SourceFile& file, const LevelRequest& request);

// Makes `units_per_meter` scene units a metre. A map keeps its pixels; a level in metres has its lengths scaled.
void set_units(Node& document, double units_per_meter);

}  // namespace restep
