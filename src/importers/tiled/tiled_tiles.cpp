#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/toml.hpp"
#include "importers/tiled/outlines.hpp"
#include "importers/tiled/tiled.hpp"

namespace restep {

namespace {

constexpr std::size_t cost_of_a_tile = 10;

// One shape of a tile, from its cell's top left.
struct TilePiece {
  ObjectShape shape;
  Points outline;  // Empty unless it can merge with its neighbours.
  int surface = 0;
};

// What a gid means in one layer.
struct TileInfo {
  std::string reason;
  const Tile* tile = nullptr;
  TiledProperties properties;
  std::vector<TilePiece> pieces;
  bool fills_cell = false;
};

// Tiles that belong to one body and are alike to touch.
struct TileSurface {
  std::size_t body;
  TiledProperties properties;
  bool sensor;
  bool one_way;
  OutlineMerger* merger;
};

struct TileBody {
  Node node;
  std::string class_name;
};

// Shapes drawn by hand miss their tile's border by a hair, which would leave a step at each seam.
double snapped_to_border(double value, double side, const OldRules& old) {
  // Just under a pixel of a 128-pixel tile, so that an inset of a whole pixel there stays.
  const double hair = std::max(std::min(0.25, side / 50), old.snaps_large_tiles_less ? 0 : side / 129);
  if (std::abs(value) <= hair) return 0;
  return std::abs(value - side) <= hair ? side : value;
}

class TileLayerReader {
 public:
  TileLayerReader(TiledMap& map, const TiledLayer& layer) : map_(map), layer_(layer), at_(layer.source->at) {}

  LayerTally read() {
    for (const TileBlock& block : map_.decoder.blocks_of(*layer_.source)) read_block(block);
    add_sensor_boxes();
    add_outlines();
    for (TileBody& body : bodies_) map_.add_body(std::move(body.node), name_of_body(body.class_name, ""));
    return tally_;
  }

 private:
  NameRequest name_of_body(const std::string& class_name, const std::string& suffix) const {
    const std::string id = text_of(*layer_.source, "id");
    const std::string name = trim(layer_.path.back()).empty() ? "tiles" : layer_.path.back();
    return {.name = name + (class_name.empty() ? "" : "_" + class_name) + suffix,
            .kind = "tiles",
            .mark = id.empty() ? mark_of(join(layer_.path, "/")) : "layer" + literal_name(id)};
  }

  void read_block(const TileBlock& block) {
    const auto width = static_cast<std::size_t>(block.width);
    for (std::size_t i = 0, run = 1; i < block.gids.size(); i += run) {
      run = 1;
      if ((block.gids[i] & gid_bit::tile) == 0) continue;
      const std::int64_t column = block.x + static_cast<std::int64_t>(i % width);
      const std::int64_t row = block.y + static_cast<std::int64_t>(i / width);
      const TileInfo& info = info_for(block.gids[i], block.at, column, row);
      // A row of plain tiles counts as one, which keeps large maps quick.
      const auto continues = [&](std::size_t next) {
        if (next % width == 0) return false;
        const auto other = infos_.find(block.gids[next]);
        return other != infos_.end() && other->second.fills_cell &&
               other->second.pieces[0].surface == info.pieces[0].surface;
      };
      while (info.fills_cell && continues(i + run)) ++run;
      (info.pieces.empty() ? tally_.others : tally_.taken) += run;
      if (!info.pieces.empty()) place(info, column, row, run);
    }
  }

  const TileInfo& info_for(std::uint32_t gid, const Location& at, std::int64_t column, std::int64_t row) {
    const auto [entry, is_new] = infos_.try_emplace(gid);
    TileInfo& info = entry->second;
    if (!is_new) return info;
    info.tile = find_tile(map_.tilesets, gid);
    map_.spend(cost_of_a_tile + (info.tile != nullptr ? info.tile->shapes.size() : 0), at);
    const std::int64_t id = info.tile != nullptr ? tile_id(map_.tilesets, gid) : 0;
    const LevelRule* rule = info.tile != nullptr ? rule_for(*info.tile, id) : nullptr;
    if (rule != nullptr) {
      info.tile = &map_.rules.apply(*rule, *info.tile);
      if (rule->is_physical()) info.reason = "a rule";
    } else {
      info.reason = layer_.reason_for({}, info.tile);
    }
    if (info.tile == nullptr) {
      map_.report_lost_tile(at, !info.reason.empty(),
                            fmt::format("{} (layer `{}`, column {}, row {})", no_such_tile(map_.tilesets, gid),
                                        layer_.path.back(), column, row));
    }
    if (info.reason.empty()) return info;
    info.properties = layer_.properties.with(info.tile->properties);
    if (rule == nullptr && info.tile->shapes.empty() && info.properties.is_plain_solid()) {
      if (info.tile->class_name.empty()) tally_.plain_ids[info.tile->set->name].insert(id);
      if (!info.tile->class_name.empty()) tally_.plain_classes.insert(info.tile->class_name);
    }
    for (ObjectShape& shape : shapes_in_cell(*info.tile, gid)) info.pieces.push_back(piece_of(std::move(shape), info));
    if (!info.pieces.empty()) tally_.reasons.insert(info.reason);
    info.fills_cell = info.pieces.size() == 1 && is_whole_cell(info.pieces[0].outline);
    return info;
  }

  const LevelRule* rule_for(const Tile& tile, std::int64_t id) {
    if (layer_.is_scenery && map_.old.chooses_layers_by_old_names) return nullptr;
    return map_.rules.find(layer_.path, layer_.is_scenery, tile.class_name, &tile, id);
  }

  // A tile of another size than the grid's stands on its cell's bottom left corner.
  std::vector<ObjectShape> shapes_in_cell(const Tile& tile, std::uint32_t gid) {
    if (tile.shapes.empty()) return {{.size = map_.cell, .at = at_}};
    Vec size = tile.set->fits_grid ? map_.cell : tile.size;
    if ((gid & gid_bit::diagonal) != 0) std::swap(size.x, size.y);
    std::vector<ObjectShape> shapes = tile_shapes(tile, gid, size, map_.files);
    for (ObjectShape& shape : shapes) shape.place.origin.y += map_.cell.y - size.y;
    return shapes;
  }

  bool is_whole_cell(const Points& outline) const {
    const Points corners{{0, 0}, {map_.cell.x, 0}, map_.cell, {0, map_.cell.y}};
    return outline.size() == 4 && std::ranges::is_permutation(outline, corners);
  }

  TilePiece piece_of(ObjectShape shape, const TileInfo& info) {
    map_.spend(shape.points.size(), at_);
    TilePiece piece{.shape = std::move(shape)};
    if (info.properties.body_type() == "dynamic") return piece;
    piece.surface = surface_for(info, info.properties.with(piece.shape.properties));
    if (piece.shape.kind != ObjectShape::Kind::box && piece.shape.kind != ObjectShape::Kind::polygon) return piece;
    piece.outline = piece.shape.outline();
    for (Vec& point : piece.outline)
      point = {snapped_to_border(point.x, map_.cell.x, map_.old), snapped_to_border(point.y, map_.cell.y, map_.old)};
    // A sensor must be filled, and a sliver gets its warning on the way that single shapes take.
    const bool hollow = surfaces_[static_cast<std::size_t>(piece.surface)].sensor && !is_whole_cell(piece.outline);
    if (hollow || is_sliver(piece.outline, map_.units_per_meter)) piece.outline.clear();
    return piece;
  }

  int surface_for(const TileInfo& info, const TiledProperties& properties) {
    Node body = map_.new_body(at_, layer_, info.properties, info.tile->class_name);
    const auto [body_entry, new_body] = body_indices_.try_emplace(toml_value(body), bodies_.size());
    if (new_body) bodies_.push_back({.node = body, .class_name = info.tile->class_name});

    Node keys = table_at(at_);
    properties.copy_collider_keys(keys, map_.warnings);
    const auto [entry, is_new] =
        surface_indices_.try_emplace({body_entry->second, toml_value(keys)}, static_cast<int>(surfaces_.size()));
    if (!is_new) return entry->second;
    // An edge is buried only by a neighbour that stops the same things.
    std::string stops = body["type"].text;
    for (const char* key : {"sensor", "one_way", "category", "mask", "group"}) stops += " " + toml_value(keys[key]);
    surfaces_.push_back({.body = body_entry->second,
                         .properties = properties,
                         .sensor = !keys["sensor"].is_null(),
                         .one_way = !keys["one_way"].is_null(),
                         .merger = &mergers_[stops]});
    return entry->second;
  }

  void place(const TileInfo& info, std::int64_t column, std::int64_t row, std::size_t run) {
    const Vec corner =
        rounded(layer_.offset) + Vec{static_cast<double>(column) * map_.cell.x, static_cast<double>(row) * map_.cell.y};
    if (!info.fills_cell && info.properties.body_type() == "dynamic") {
      add_loose_tile(info, corner, fmt::format("_{}_{}", column, row));
      return;
    }
    for (const TilePiece& piece : info.pieces) {
      const TileSurface& surface = surfaces_[static_cast<std::size_t>(piece.surface)];
      if (piece.outline.empty()) {
        map_.add_shape(bodies_[surface.body].node, piece.shape, {.origin = corner}, surface.properties);
        continue;
      }
      Points outline = piece.outline;
      for (Vec& point : outline) {
        point = corner + Vec{point.x * static_cast<double>(run), point.y};
        if (length(point) > OutlineMerger::reach) refuse(at_, "this layer has a tile too far from the origin");
      }
      map_.spend(outline.size(), at_);
      if (surface.sensor) {
        add_sensor_row(piece.surface, corner, map_.cell.x * static_cast<double>(run));
      } else {
        surface.merger->add(outline, piece.surface);
      }
    }
  }

  void add_loose_tile(const TileInfo& info, Vec corner, const std::string& suffix) {
    Node body = map_.new_body(at_, layer_, info.properties, info.tile->class_name);
    put(body, "position", vec_node(rounded(corner + map_.cell / 2)));
    for (const TilePiece& piece : info.pieces)
      map_.add_shape(body, piece.shape, {.origin = -map_.cell / 2}, info.properties);
    map_.add_body(std::move(body), name_of_body(info.tile->class_name, suffix));
  }

  void add_sensor_row(int surface, Vec corner, double width) {
    const auto [entry, is_new] = sensor_rows_.try_emplace({surface, corner.y, corner.x}, width);
    entry->second = std::max(entry->second, width);
  }

  // Each box reports its own overlaps, so rows are joined end to end and then stacked.
  void add_sensor_boxes() {
    std::map<std::tuple<int, double, double>, std::vector<Bounds>> stacks;
    for (auto row = sensor_rows_.begin(); row != sensor_rows_.end();) {
      const auto [surface, top, left] = row->first;
      double right = left;
      do {
        right += (row++)->second;
      } while (row != sensor_rows_.end() && std::get<0>(row->first) == surface && std::get<1>(row->first) == top &&
               rounded(std::get<2>(row->first) - right) == 0);
      std::vector<Bounds>& stack = stacks[{surface, left, rounded(right)}];
      if (stack.empty() || rounded(stack.back().high.y - top) != 0) stack.push_back({.low = {left, top}});
      stack.back().high = {right, top + map_.cell.y};
    }
    for (const auto& [key, stack] : stacks) {
      const TileSurface& surface = surfaces_[static_cast<std::size_t>(std::get<0>(key))];
      for (const Bounds& box : stack) {
        map_.add_shape(bodies_[surface.body].node, {.size = box.high - box.low, .at = at_}, {.origin = box.low},
                       surface.properties);
      }
    }
  }

  void add_outlines() {
    std::set<const OutlineMerger*> done;
    for (const TileSurface& first : surfaces_) {
      if (!done.insert(first.merger).second) continue;
      // A body on its way up through a one-way tile mustn't land on the tile's underside.
      for (const TileOutline& outline : first.merger->outlines(first.one_way)) {
        const TileSurface& surface = surfaces_[static_cast<std::size_t>(outline.surface)];
        Node& body = bodies_[surface.body].node;
        std::vector<Node> lines = map_.maker(at_, body).line(outline.points, false);
        for (Node& line : lines) {
          if (!first.one_way) put(line, "solid_inside", true);
        }
        map_.add_colliders(body, std::move(lines), surface.properties);
      }
    }
  }

  TiledMap& map_;
  const TiledLayer& layer_;
  Location at_;
  LayerTally tally_;
  std::map<std::uint32_t, TileInfo> infos_;
  std::vector<TileBody> bodies_;
  std::map<std::string, std::size_t> body_indices_;
  std::vector<TileSurface> surfaces_;
  std::map<std::pair<std::size_t, std::string>, int> surface_indices_;
  std::map<std::string, OutlineMerger> mergers_;
  std::map<std::tuple<int, double, double>, double> sensor_rows_;  // Widths, by surface, top and left.
};

}  // namespace

LayerTally read_tile_layer(TiledMap& map, const TiledLayer& layer) { return TileLayerReader(map, layer).read(); }

}  // namespace restep
