#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compat/old_rules.hpp"
#include "importers/values.hpp"

namespace restep {

enum class LdtkLayerType : std::uint8_t { entities, int_grid, tiles, auto_layer };

// One layer of an LDtk project, over all its levels.
struct LdtkLayer {
  LdtkLayerType type = LdtkLayerType::entities;
  std::string name;
  bool has_parallax = false;
  bool has_solid_tags = false;  // Its tileset has an enum tag such as "Solid".
  Node tiled;                   // The layer of a Tiled map that stands for it.
};

// LDtk doesn't say which layers collide, so this takes those whose type and name suggest it most, and marks them for
// `read_tiled`. Returns whether tiles with a solid tag should count too. A doubtful choice gets a warning.
bool mark_solid_layers(std::vector<LdtkLayer>& layers, const OldRules& old, LevelWarnings& warnings);

}  // namespace restep
