#include "importers/ldtk/ldtk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "importers/values.hpp"
#include "importers/xml.hpp"

namespace restep {

namespace {

constexpr std::int64_t largest_grid_value = 0xffff;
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
std::vector<LdtkLevel> chosen_levels(const Node& project, const Strings& wanted, std::vector<Diagnostic>& warnings) {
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
    if (wanted.empty() && storey(level) != first) left_out.push_back(level.name);
    return wanted.empty() ? storey(level) != first : std::ranges::none_of(wanted, [&](const std::string& pattern) {
      return glob_matches(pattern, level.name);
    });
  });
  if (!left_out.empty()) {
    warnings.push_back(warning_at(
        project.at, fmt::format("left out, as being in another world or at another depth: {}; choose levels with "
                                "--level, or with `levels` in [[level]]",
                                join(left_out, ", "))));
  }
  return levels;
}

bool names_walls(const std::string& layer) {
  return std::ranges::any_of(split("collis collid solid wall ground terrain platform physic", ' '),
                             [&](const std::string& stem) { return lower(layer).find(stem) != std::string::npos; }) &&
         lower(layer).find("background") == std::string::npos;
}

class LdtkConverter {
 public:
  LdtkConverter(const Node& project, const LevelRequest& request) : request_(request), project_(project) {
    for (const Node& definition : tables_of(table_of(project, "defs"), "layers")) {
      if (text_of(definition, "__type") == "IntGrid") add_tileset(definition);
    }
  }

  void add_level(const LdtkLevel& level) {
    const Vec origin = origin_of(level);
    Node separate;
    if (const Node& path = (*level.source)["externalRelPath"]; (*level.source)["layerInstances"].is_null()) {
      if (path.text.empty()) refuse(level.source->at, "this level has neither `layerInstances` nor `externalRelPath`");
      separate = parse_xml_or_json(request_.open(*project_.at.file, path.text, path.at));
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
      }
    }
  }

  Node finish() {
    const auto is_walls = [](const Node& layer) { return layer.find("chunks") && names_walls(layer["name"].text); };
    const bool has_walls = std::ranges::any_of(layers_, is_walls);
    Node cell;
    for (Node& layer : layers_) {
      if (layer.find("chunks") == nullptr || (has_walls ? !is_walls(layer) : scenery_.contains(layer["name"].text)))
        continue;
      put(layer, "solid because", has_walls ? "name" : "being an IntGrid");
      if (cell.is_null()) cell = layer["cell size"];
    }
    if (cell.is_null()) cell = required(project_, "defaultGridSize");
    Node map = table_at(project_.at);
    put(map, "infinite", true);
    put(map, "tilewidth", cell);
    put(map, "tileheight", cell);
    put(map, "tilesets", Node::list(std::move(tilesets_)));
    put(map, "layers", Node::list(std::move(layers_)));
    return map;
  }

 private:
  void add_tileset(const Node& definition) {
    constexpr std::size_t most = 1000;
    if (tilesets_.size() >= most) refuse(definition.at, "a project may have at most {} IntGrid layers", most);
    const std::int64_t first = 1 + static_cast<std::int64_t>(tilesets_.size()) * (largest_grid_value + 1);
    Node& set = tilesets_.emplace_back(table_at(definition.at));
    put(set, "name", required(definition, "identifier"));
    put(set, "firstgid", first);
    put(set, "tilewidth", required(definition, "gridSize"));
    put(set, "tileheight", required(definition, "gridSize"));
    for (const Node& value : tables_of(definition, "intGridValues")) {
      Node tile = table_at(value.at);
      put(tile, "id", whole_in(required(value, "value"), 1, largest_grid_value));
      put(tile, "class", value["identifier"].text);
      append(set, "tiles", std::move(tile));
    }
    first_gids_[pixels_of(definition, "uid")] = first;
    if (number_of(definition, "parallaxFactorX") != 0 || number_of(definition, "parallaxFactorY") != 0)
      scenery_.insert(set["name"].text);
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
  Node& shared_layer(const Node& instance, const char* type, Vec shift) {
    const Node& name = required(instance, "__identifier");
    const auto [entry, is_new] = places_.try_emplace({name.text, type, shift.x, shift.y}, layers_.size());
    if (!is_new) return layers_[entry->second];
    Node& layer = layers_.emplace_back(table_at(instance.at));
    put(layer, "type", type);
    put(layer, "name", name);
    put(layer, "id", layers_.size());
    put(layer, "offsetx", shift.x);
    put(layer, "offsety", shift.y);
    return layer;
  }

  void add_grid(const Node& instance, Vec corner) {
    const auto first = first_gids_.find(pixels_of(instance, "layerDefUid"));
    if (first == first_gids_.end()) refuse(instance["layerDefUid"].at, "`defs` has no IntGrid layer with this uid");
    constexpr std::int64_t largest_cell = 100'000;
    const auto size = static_cast<double>(whole_in(required(instance, "__gridSize"), 1, largest_cell));
    const Vec cell{std::floor(corner.x / size), std::floor(corner.y / size)};
    Node chunk = table_at(instance.at);
    put(chunk, "x", cell.x);
    put(chunk, "y", cell.y);
    put(chunk, "width", required(instance, "__cWid"));
    put(chunk, "height", required(instance, "__cHei"));
    Node data = required(instance, "intGridCsv");
    if (!data.is_list()) refuse(data.at, "`intGridCsv` must be a list of numbers");
    for (Node& item : data.items) {
      const std::int64_t value = whole_in(item, 0, largest_grid_value);
      item.type = Node::Type::number;
      item.number = value == 0 ? 0 : static_cast<double>(first->second + value);
    }
    put(chunk, "data", std::move(data));
    Node& layer = shared_layer(instance, "tilelayer", corner - cell * size);
    if (number_of(layer, "cell size", size) != size)
      refuse(instance["__gridSize"].at, "this layer has another `__gridSize` in an earlier level");
    put(layer, "cell size", size);
    append(layer, "chunks", std::move(chunk));
  }

  void add_entities(const Node& instance, Vec corner) {
    Node& layer = shared_layer(instance, "objectgroup", {});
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
      append(layer, "objects", std::move(object));
    }
  }

  const LevelRequest& request_;
  const Node& project_;
  std::vector<Node> tilesets_;
  std::vector<Node> layers_;
  std::map<std::int64_t, std::int64_t> first_gids_;  // By the uid of the layer's definition.
  std::map<std::tuple<std::string, std::string, double, double>, std::size_t> places_;
  std::set<std::string> scenery_;  // The layers with a parallax, which move as the camera does.
  Vec next_origin_;
};

}  // namespace

bool is_ldtk(const Node& root) { return root.find("jsonVersion") != nullptr || root.find("layerInstances") != nullptr; }

Node tiled_map_of_ldtk(const Node& project, const LevelRequest& request, std::vector<Diagnostic>& warnings) {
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
  return converter.finish();
}

}  // namespace restep
