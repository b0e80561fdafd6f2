#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "importers/names.hpp"
#include "importers/tiled/level_rules.hpp"
#include "importers/tiled/object_shapes.hpp"
#include "importers/tiled/tile_data.hpp"

namespace restep {

Level read_tiled(const Node& source, const LevelRequest& request);

// A tile or object layer, with what it inherits from its groups.
struct TiledLayer {
  // Why a tile or an object in it takes part in the physics; empty if it doesn't.
  std::string reason_for(const TiledProperties& own, const Tile* tile) const;

  const Node* source = nullptr;
  Strings path;  // Its groups' names, and then its own.
  Vec offset;
  Vec cell;  // An LDtk layer has its own size of cell.
  Vec parallax{1, 1};
  TiledProperties properties;
  Strings classes;
  std::optional<bool> solid;  // Unset leaves it to each tile and object.
  bool is_marked_scenery = false;
  bool is_scenery = false;  // By that, or by its parallax. Then only a rule that names this layer applies to its tiles.
  std::string reason;       // Why it is solid.
};

// What was taken from one layer.
struct LayerTally {
  std::size_t taken = 0;
  std::size_t others = 0;
  std::set<std::string> reasons;
  // What was taken as a plain solid though the game may mean more by it.
  std::set<std::string> plain_classes;
  std::map<std::string, std::set<std::int64_t>> plain_ids;  // By tileset.
};

// The map being read, and the bodies made from it so far.
struct TiledMap {
  // A body with its keys and tags, and no colliders yet.
  Node new_body(const Location& at, const TiledLayer& layer, const TiledProperties& properties,
                const std::string& class_name);
  ColliderMaker maker(const Location& at, const Node& body);
  void add_colliders(Node& body, std::vector<Node> colliders, const TiledProperties& properties);
  // `properties` are overridden by the shape's own.
  void add_shape(Node& body, ObjectShape shape, const Affine& place, const TiledProperties& properties);
  void add_body(Node body, NameRequest request);
  // Tiled keeps the gids of tiles that were deleted, so one in the scenery is only a warning.
  void report_lost_tile(const Location& at, bool solid, const std::string& message);
  // Counts points as they are handled, since tiles and templates let a small file ask for very many.
  void spend(std::size_t points, const Location& at);

  Vec cell;
  double units_per_meter = 1;
  OldRules old;
  TiledFiles files;
  Tilesets tilesets;
  TileDecoder decoder;
  LevelRules rules;
  std::set<const Node*> solid_objects;
  LevelWarnings warnings;
  std::vector<Node> bodies;
  std::vector<NameRequest> requests;
  std::size_t spent = 0;
};

LayerTally read_tile_layer(TiledMap& map, const TiledLayer& layer);
LayerTally read_object_layer(TiledMap& map, const TiledLayer& layer);
NameRequest name_of_object(const TiledObject& object, const std::string& class_name);
// The [marker.NAME] tables of the objects that didn't become bodies.
Node read_markers(TiledMap& map, const std::vector<TiledLayer>& layers, const Location& at);

}  // namespace restep
