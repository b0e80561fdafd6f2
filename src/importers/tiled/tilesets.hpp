#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "importers/tiled/tiled_properties.hpp"
#include "scene/spec/source.hpp"

namespace restep {

struct Tileset;

// What a tileset says of one tile.
struct Tile {
  const Tileset* set = nullptr;
  Vec size;
  std::string class_name;
  Strings tags;  // LDtk's enum tags, which a rule matches as it does the class.
  TiledProperties properties;
  std::span<const Node> shapes;  // Objects, measured from its top left.
};

struct Tileset {
  std::string name;
  std::string id_key;      // In LDtk, the one of `tile` and `value` by which a rule gives its ids.
  std::int64_t count = 0;  // Ids below this exist, whether `tiles` has them or not.
  Tile plain;
  std::map<std::int64_t, Tile> tiles;
  Vec offset;
  Vec alignment;  // The point of a tile object that its position gives, from (0, 0) to (1, 1).
  bool fits_grid = false;
  bool keeps_aspect = false;
};

// A map's or a template's tilesets, by first gid.
using Tilesets = std::map<std::int64_t, const Tileset*>;

// A gid's top bits say how its tile is flipped.
namespace gid_bit {
constexpr std::uint32_t horizontal = 1U << 31;
constexpr std::uint32_t vertical = 1U << 30;
constexpr std::uint32_t diagonal = 1U << 29;
constexpr std::uint32_t tile = (1U << 28) - 1;
}  // namespace gid_bit

// Null if no tileset has it.
const Tile* find_tile(const Tilesets& tilesets, std::uint32_t gid);
// The id within its tileset of a tile that exists.
std::int64_t tile_id(const Tilesets& tilesets, std::uint32_t gid);
std::string no_such_tile(const Tilesets& tilesets, std::uint32_t gid);

// An object with its template filled in.
struct TiledObject {
  // Its own value, or its template's.
  const Node& operator[](std::string_view key) const;
  double number(std::string_view key) const { return is_left_out((*this)[key]) ? 0 : number_in((*this)[key]); }
  const Location& at() const { return sources.front()->at; }
  // Null if it is no tile object, or its tile is lost.
  const Tile* tile() const { return (gid & gid_bit::tile) != 0 ? find_tile(*tilesets, gid) : nullptr; }
  // Its own class, or else its tile's.
  std::string class_with(const Tile* tile) const {
    return class_name.empty() && tile != nullptr ? tile->class_name : class_name;
  }

  std::vector<const Node*> sources;  // Itself, and then its templates.
  std::string class_name;
  TiledProperties properties;
  std::uint32_t gid = 0;
  const Tilesets* tilesets = nullptr;  // Those that `gid` counts in.
};

// Reads each tileset and template once, and keeps them alive.
class TiledFiles {
 public:
  explicit TiledFiles(const LevelRequest& request) : request_(request) {}

  Tilesets tilesets(std::span<const Node> references);
  TiledObject object(const Node& source, const Tilesets& tilesets);

 private:
  const Node& document(const Node& path, std::string_view type);
  const Tileset& tileset(const Node& source);

  const LevelRequest& request_;
  std::map<std::pair<const SourceFile*, std::string>, const Node*> opened_;
  std::map<std::string, Node> documents_;
  std::map<const Node*, Tileset> tilesets_;
  std::map<const Node*, Tilesets> template_tilesets_;
};

}  // namespace restep
