#pragma once

#include <cstdint>
#include <vector>

#include "base/node.hpp"

namespace restep {

constexpr std::int64_t largest_grid_value = 0xffff;  // Of an LDtk IntGrid.

// A rectangle of a tile layer, in tiles.
struct TileBlock {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::vector<std::uint32_t> gids;  // Row by row, with their flip bits; 0 is no tile.
  Location at;
};

// Unpacks a map's tile layers, and bounds the work over all of them.
class TileDecoder {
 public:
  explicit TileDecoder(const Node& map) : map_(map) {}

  // The whole layer, or an infinite map's chunks.
  std::vector<TileBlock> blocks_of(const Node& layer);

 private:
  TileBlock block_of(const Node& layer, const Node& part);

  const Node& map_;
  std::int64_t cells_ = 0;
};

}  // namespace restep
