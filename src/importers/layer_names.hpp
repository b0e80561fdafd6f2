#pragma once

#include <cstdint>
#include <string_view>

namespace restep {

// What the name of a layer, a class or a tag says of collisions, in Tiled and LDtk alike. Only whole words count, so
// "Foreground" says nothing of ground.
enum class NameHint : std::uint8_t {
  not_solid,   // "No_collision"
  background,  // "Bg_walls"
  foreground,  // Decoration in some games, and the level itself in others.
  none,
  walls,  // "Walls", "Ground": solid in a grid that is meant for logic, but often only a picture in a layer of tiles.
  solid,  // "Collisions"
};

NameHint hint_in(std::string_view name);

}  // namespace restep
