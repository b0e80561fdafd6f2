#include "importers/ldtk/ldtk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "importers/layer_names.hpp"
#include "importers/ldtk/solid_layers.hpp"
#include "importers/tiled/tile_data.hpp"
#include "importers/tiled/tilesets.hpp"
#include "importers/values.hpp"
#include "importers/xml.hpp"

namespace restep {

namespace {

constexpr std::int64_t farthest_pixel = 100'000'000;

std::int64_t pixels_of(const Node& table, std::string_view key) {
  return whole_in(required(table, key), -farthest_pixel, farthest_pixel);
}

Vec pair_of(const Node& table, std::string_view key) {
  const Node& pair = required(table, key);
  if (!pair.is_list() || pair.items.size() != 2) refuse(pair.at, "`{}` must be a list of two numbers", key);
  return {number_in(pair.items[0]), number_in(pair.items[1])};
}

struct LdtkLevel {
  const Node* source;
  const Node* world;
  std::string name;
};

std::vector<LdtkLevel> levels_in(const Node& project) {
  std::vector<LdtkLevel> levels;
  const auto add = [&](const Node& world) {
    for (const Node& level : tables_of(world, "levels"))
      levels.push_back({.source = &level, .world = &world, .name = required(level, "identifier").text});
  };
  add(project);
  for (const Node& world : tables_of(project, "worlds")) add(world);
  if (levels.empty()) refuse(project.at, "this LDtk project has no levels");
  return levels;
}

// Levels of other worlds, or at other depths, may lie on top of each other, so by default only one storey is read.
std::vector<LdtkLevel> chosen_levels(const Node& project, const Strings& wanted, LevelWarnings& warnings) {
  std::vector<LdtkLevel> levels = levels_in(project);
  Strings names;
  for (const LdtkLevel& level : levels) names.push_back(level.name);
  for (const std::string& pattern : wanted) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return glob_matches(pattern, name); })) {
      refuse(project.at, "this project has no level `{}`; its levels are {}{}", pattern, join(names, ", "),
             did_you_mean(pattern, names));
    }
  }
  const auto storey = [](const LdtkLevel& level) {
    return std::pair(level.world, number_of(*level.source, "worldDepth"));
  };
  const auto first = storey(*std::ranges::min_element(levels, {}, [&](const LdtkLevel& level) {
    return std::pair(level.world != levels[0].world, std::abs(storey(level).second));
  }));
  Strings left_out;
  std::erase_if(levels, [&](const LdtkLevel& level) {
    const auto matches = [&](const std::string& pattern) { return glob_matches(pattern, level.name); };
    if (!wanted.empty()) return std::ranges::none_of(wanted, matches);
    if (storey(level) != first) left_out.push_back(level.name);
    return storey(level) != first;
  });
  if (!left_out.empty()) {
    warnings.add(project.at,
                 fmt::format("left out, as being in another world or at another depth: {}; choose levels with "
                             "--level, or with `levels` in [[level]]",
                             first_few(left_out, 10, ", ")));
  }
  return levels;
}

// Of `defs.layers` or `defs.tilesets`. A null node if there is none.
const Node& definition_of(const Node& project, std::string_view list, const Node& uid) {
  static const Node missing;
  for (const Node& definition : tables_of(table_of(project, "defs"), list)) {
    if (!uid.is_null() && number_of(definition, "uid") == number_in(uid)) return definition;
  }
  return missing;
}

bool is_solid_tag(const Node& tag) { return hint_in(tag["enumValueId"].text) == NameHint::solid; }

// The tiles of a tileset that have enum tags. A tag such as "Solid" is a property, and another is the tile's class.
Node tagged_tiles(const Node& tileset, bool tags_make_solid) {
  std::map<std::int64_t, Node> tiles;
  for (const Node& tag : tables_of(tileset, "enumTags")) {
    for (const Node& id : list_of(tag, "tileIds")) {
      Node& tile = tiles.try_emplace(whole_in(id, 0, gid_bit::tile), table_at(tag.at)).first->second;
      put(tile, "id", id);
      append(tile, "enum tags", tag["enumValueId"].text);
      if (!is_solid_tag(tag)) {
        put(tile, "class", tag["enumValueId"].text);
      } else if (tags_make_solid) {
        put(tile, "properties", Node::table({{"solid", true}}));
      }
    }
  }
  Node list = Node::list();
  for (auto& entry : tiles) list.items.push_back(std::move(entry.second));
  return list;
}

Node grid_values(const Node& layer_definition) {
  Node list = Node::list();
  for (const Node& value : tables_of(layer_definition, "intGridValues")) {
    Node& tile = list.items.emplace_back(table_at(value.at));
    put(tile, "id", whole_in(required(value, "value"), 1, largest_grid_value));
    put(tile, "class", value["identifier"].text);
  }
  return list;
}

class LdtkConverter {
 public:
  LdtkConverter(const Node& project, const LevelRequest& request) : request_(request), project_(project) {}

  void add_level(const LdtkLevel& level) {
    const Vec origin = origin_of(level);
    Node separate;
    if (const Node& path = (*level.source)["externalRelPath"]; (*level.source)["layerInstances"].is_null()) {
      if (path.text.empty()) refuse(level.source->at, "this level has neither `layerInstances` nor `externalRelPath`");
      separate = parse_level_file(request_.open(*project_.at.file, path.text, path.at), request_.old);
      required(separate, "layerInstances");
    }
    for (const Node& layer : tables_of(separate.is_null() ? *level.source : separate, "layerInstances")) {
      const Node& type = required(layer, "__type");
      const Vec corner = origin + Vec{number_of(layer, "__pxTotalOffsetX"), number_of(layer, "__pxTotalOffsetY")};
      if (type.text == "IntGrid") {
        add_grid(layer, corner);
      } else if (type.text == "Entities") {
        add_entities(layer, corner);
      } else if (type.text != "Tiles" && type.text != "AutoLayer") {
        refuse(type.at, "{} isn't a type of LDtk layer", shown(type));
      } else if (!request_.old.reads_only_int_grids) {
        add_tiles(layer, type.text == "Tiles" ? LdtkLayerType::tiles : LdtkLayerType::auto_layer, corner);
      }
    }
  }

  Node finish(LevelWarnings& warnings) {
    LevelWarnings of_no_matter;
    const bool tags_make_solid =
        mark_solid_layers(layers_, request_.old, request_.layers.empty() ? warnings : of_no_matter);
    Node map = table_at(project_.at);
    for (const auto& [definition, first] : first_gids_)
      append(map, "tilesets", tileset(*definition, first, tags_make_solid));
    const auto solid = std::ranges::find_if(
        layers_, [](const LdtkLayer& layer) { return !layer.tiled["solid because"].text.empty(); });
    const Node cell = solid != layers_.end() ? solid->tiled["cell size"] : required(project_, "defaultGridSize");
    put(map, "infinite", true);
    put(map, "tilewidth", cell);
    put(map, "tileheight", cell);
    for (LdtkLayer& layer : layers_) append(map, "layers", std::move(layer.tiled));
    return map;
  }

 private:
  // Each IntGrid layer and each tileset gets its own range of gids, when it is first used.
  std::int64_t first_gid_of(const Node& definition, std::int64_t count) {
    const auto [entry, is_new] = first_gids_.try_emplace(&definition, next_gid_);
    if (is_new) next_gid_ += count;
    if (next_gid_ > gid_bit::tile) refuse(definition.at, "this project has more than {} kinds of tile", gid_bit::tile);
    return entry->second;
  }

  Node tileset(const Node& definition, std::int64_t first_gid, bool tags_make_solid) const {
    const bool is_grid = definition["__type"].text == "IntGrid";
    Node set = table_at(definition.at);
    put(set, "name", required(definition, "identifier"));
    put(set, "firstgid", first_gid);
    put(set, "tilewidth", required(definition, is_grid ? "gridSize" : "tileGridSize"));
    put(set, "tileheight", set["tilewidth"]);
    put(set, "tilerendersize", "grid");
    put(set, "tiles", is_grid ? grid_values(definition) : tagged_tiles(definition, tags_make_solid));
    if (!request_.old.reads_only_int_grids) put(set, "id key", is_grid ? "value" : "tile");
    return set;
  }

  // A linear layout gives its levels no place, so they stand in a row or a column, apart.
  Vec origin_of(const LdtkLevel& level) {
    const std::string layout = (*level.world)["worldLayout"].text;
    const auto pixels = [&](std::string_view key) { return static_cast<double>(pixels_of(*level.source, key)); };
    if (!layout.starts_with("Linear")) return {pixels("worldX"), pixels("worldY")};
    constexpr double gap = 256;
    const Vec origin = next_origin_;
    next_origin_ += layout == "LinearVertical" ? Vec{0, pixels("pxHei") + gap} : Vec{pixels("pxWid") + gap, 0};
    return origin;
  }

  // Levels share a layer if their grids line up. `shift` is the grid's offset within a cell.
  LdtkLayer& shared_layer(const Node& instance, LdtkLayerType type, Vec shift) {
    const Node& name = required(instance, "__identifier");
    const auto [entry, is_new] = places_.try_emplace({name.text, type, shift.x, shift.y}, layers_.size());
    if (!is_new) return layers_[entry->second];
    const Node& definition = definition_of(project_, "layers", instance["layerDefUid"]);
    const Vec parallax{number_of(definition, "parallaxFactorX"), number_of(definition, "parallaxFactorY")};
    Node layer = table_at(instance.at);
    put(layer, "type", type == LdtkLayerType::entities ? "objectgroup" : "tilelayer");
    put(layer, "int grid", type == LdtkLayerType::int_grid);
    put(layer, "name", name);
    // An id goes into the name of a body, so layers that are only pictures don't move the others'.
    const bool is_picture = type == LdtkLayerType::tiles || type == LdtkLayerType::auto_layer;
    put(layer, "id", is_picture ? fmt::format("T{}", ++pictures_) : std::to_string(layers_.size() + 1 - pictures_));
    put(layer, "offsetx", shift.x);
    put(layer, "offsety", shift.y);
    return layers_.emplace_back(
        LdtkLayer{.type = type, .name = name.text, .has_parallax = parallax != Vec{}, .tiled = std::move(layer)});
  }

  static double cell_size(const Node& instance) {
    constexpr std::int64_t largest_cell = 100'000;
    return static_cast<double>(whole_in(required(instance, "__gridSize"), 1, largest_cell));
  }

  LdtkLayer& add_chunk(Node chunk, const Node& instance, LdtkLayerType type, Vec corner) {
    const double size = cell_size(instance);
    const Vec cell{std::floor(corner.x / size), std::floor(corner.y / size)};
    put(chunk, "x", cell.x);
    put(chunk, "y", cell.y);
    LdtkLayer& layer = shared_layer(instance, type, corner - cell * size);
    if (number_of(layer.tiled, "cell size", size) != size)
      refuse(instance["__gridSize"].at, "this layer has another `__gridSize` in an earlier level");
    put(layer.tiled, "cell size", size);
    append(layer.tiled, "chunks", std::move(chunk));
    return layer;
  }

  void add_grid(const Node& instance, Vec corner) {
    const Node& definition = definition_of(project_, "layers", required(instance, "layerDefUid"));
    if (definition["__type"].text != "IntGrid")
      refuse(instance["layerDefUid"].at, "`defs` has no IntGrid layer with this uid");
    const Node& values = required(instance, "intGridCsv");
    if (!values.is_list()) refuse(values.at, "`intGridCsv` must be a list of numbers");
    Node chunk = table_at(instance.at);
    put(chunk, "width", required(instance, "__cWid"));
    put(chunk, "height", required(instance, "__cHei"));
    put(chunk, "data", values);
    put(chunk, "first gid", first_gid_of(definition, largest_grid_value + 1));
    add_chunk(std::move(chunk), instance, LdtkLayerType::int_grid, corner);
  }

  // A tile fills the cell that its centre is in, since an auto-layer may shift it by a few pixels.
  void add_tiles(const Node& instance, LdtkLayerType type, Vec corner) {
    const Node& tileset = definition_of(project_, "tilesets", instance["__tilesetDefUid"]);
    const double size = cell_size(instance);
    const double in_image = number_of(tileset, "__cWid") * number_of(tileset, "__cHei");
    const auto count = static_cast<std::int64_t>(std::clamp<double>(in_image, largest_grid_value, gid_bit::tile));
    std::string listed;
    for (const Node& tile : tables_of(instance, type == LdtkLayerType::tiles ? "gridTiles" : "autoLayerTiles")) {
      if (tileset.is_null()) refuse(instance.at, "this layer has tiles, and `defs` has no tileset with its uid");
      const Vec cell = pair_of(tile, "px") / size + Vec{0.5, 0.5};
      if (cell.x < 0 || cell.y < 0) continue;
      const std::int64_t flips = tile["f"].is_null() ? 0 : whole_in(tile["f"], 0, 3);
      const std::int64_t gid = first_gid_of(tileset, count) + whole_in(required(tile, "t"), 0, count - 1) +
                               (flips % 2) * gid_bit::horizontal + (flips / 2) * gid_bit::vertical;
      listed += fmt::format("{:.0f},{:.0f},{},", std::floor(cell.y), std::floor(cell.x), gid);
    }
    Node chunk = table_at(instance.at);
    put(chunk, "listed tiles", std::move(listed));
    LdtkLayer& layer = add_chunk(std::move(chunk), instance, type, corner);
    if (std::ranges::any_of(tables_of(tileset, "enumTags"), is_solid_tag)) layer.has_solid_tags = true;
  }

  void add_entities(const Node& instance, Vec corner) {
    Node& layer = shared_layer(instance, LdtkLayerType::entities, {}).tiled;
    for (const Node& entity : tables_of(instance, "entityInstances")) {
      const Vec size{number_in(required(entity, "width")), number_in(required(entity, "height"))};
      const Vec pivot = pair_of(entity, "__pivot");
      const Vec top_left = corner + pair_of(entity, "px") - Vec{pivot.x * size.x, pivot.y * size.y};
      Node object = table_at(entity.at);
      put(object, "class", required(entity, "__identifier"));
      // LDtk never reuses an iid, so its start makes a lasting name.
      if (const std::string iid = text_of(entity, "iid"); !iid.empty()) put(object, "id", iid.substr(0, iid.find('-')));
      put(object, "x", top_left.x);
      put(object, "y", top_left.y);
      put(object, "width", size.x);
      put(object, "height", size.y);
      put(object, "pivot x", pivot.x * size.x);
      put(object, "pivot y", pivot.y * size.y);
      append(layer, "objects", std::move(object));
    }
  }

  const LevelRequest& request_;
  const Node& project_;
  std::vector<LdtkLayer> layers_;
  std::map<std::tuple<std::string, LdtkLayerType, double, double>, std::size_t> places_;  // In `layers_`.
  std::size_t pictures_ = 0;
  std::map<const Node*, std::int64_t> first_gids_;  // By definition.
  std::int64_t next_gid_ = 1;
  Vec next_origin_;
};

}  // namespace

bool is_ldtk(const Node& root) { return root.find("jsonVersion") != nullptr || root.find("layerInstances") != nullptr; }

Node tiled_map_of_ldtk(const Node& project, const LevelRequest& request, LevelWarnings& warnings) {
  if (project.find("jsonVersion") == nullptr)
    refuse(project.at,
           "this is one level of an LDtk project; give the .ldtk file, and choose with `levels` or --level");
  // Older versions stored a grid's cells in another way.
  if (const Node& version = project["jsonVersion"];
      version.text.starts_with("0.") && parse_number(split(version.text, '.')[1]).value_or(0) < 8)
    refuse(version.at,
           "LDtk {} saved this project, and restep reads 0.8 and later; open it in a newer LDtk and save it",
           version.text);
  LdtkConverter converter(project, request);
  for (const LdtkLevel& level : chosen_levels(project, request.levels, warnings)) converter.add_level(level);
  return converter.finish(warnings);
}

}  // namespace restep
