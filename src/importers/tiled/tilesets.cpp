#include "importers/tiled/tilesets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/limits.hpp"
#include "importers/xml.hpp"

namespace restep {

namespace {

Vec alignment_of(const Node& tileset) {
  static const std::map<std::string, Vec> points{{"topleft", {0, 0}},
                                                 {"top", {0.5, 0}},
                                                 {"topright", {1, 0}},
                                                 {"left", {0, 0.5}},
                                                 {"center", {0.5, 0.5}},
                                                 {"right", {1, 0.5}},
                                                 {"bottomleft", {0, 1}},
                                                 {"bottom", {0.5, 1}},
                                                 {"bottomright", {1, 1}},
                                                 {"unspecified", {0, 1}},
                                                 {"", {0, 1}}};
  const Node& value = tileset["objectalignment"];
  const auto found = points.find(lower(trim(value.text)));
  if (found == points.end()) refuse(value.at, "{} isn't an `objectalignment`", shown(value));
  return found->second;
}

// A collection has an image for each tile, and its ids may have gaps. Old files don't count their tiles.
std::int64_t count_of(const Node& tileset) {
  const bool collection =
      tileset["image"].is_null() &&
      std::ranges::any_of(tileset["tiles"].items, [](const Node& tile) { return !tile["image"].is_null(); });
  if (collection) return 0;
  if (tileset["tilecount"].is_null() || number_of(tileset, "tilecount") == 0) return gid_bit::tile;
  // Tiled cuts the image up anew when it loads a map, so a `tilecount` from before the image grew doesn't matter to it.
  const auto tiles_along = [&](const char* image_side, const char* tile_side) {
    const double spacing = number_of(tileset, "spacing");
    const double room = number_of(tileset, image_side) - number_of(tileset, "margin") + spacing;
    return std::max(0.0, std::floor(room / std::max(number_of(tileset, tile_side) + spacing, 1.0)));
  };
  const double in_image = tiles_along("imagewidth", "tilewidth") * tiles_along("imageheight", "tileheight");
  return std::max(whole_in(tileset["tilecount"], 0, gid_bit::tile),
                  static_cast<std::int64_t>(std::min<double>(in_image, gid_bit::tile)));
}

// Before Tiled 1.2, JSON kept tiles in tables by id.
Tile& tile_entry(Tileset& set, const Node& source, bool by_key) {
  Node id = by_key ? Node(source.key) : required(source, "id");
  id.at = source.at;
  return set.tiles.try_emplace(whole_in(id, 0, gid_bit::tile), set.plain).first->second;
}

void read_tiles(const Node& source, Tileset& set) {
  for (const Node& entry : source["tiles"].items) {
    Tile& tile = tile_entry(set, entry, source["tiles"].is_table());
    tile.size = {number_of(entry, "width", number_of(entry, "imagewidth", tile.size.x)),
                 number_of(entry, "height", number_of(entry, "imageheight", tile.size.y))};
    if (tile.size.x <= 0 || tile.size.y <= 0) tile.size = set.plain.size;
    tile.class_name = class_of(entry);
    for (const Node& tag : entry["enum tags"].items) tile.tags.push_back(tag.text);
    tile.properties = tile.properties.with(TiledProperties(entry)).with(TiledProperties(entry["objectgroup"]));
    tile.shapes = tables_of(table_of(entry, "objectgroup"), "objects");
  }
  for (const Node& entry : table_of(source, "tileproperties").items) {
    Tile& tile = tile_entry(set, entry, true);
    tile.properties = tile.properties.with(TiledProperties::listed_in(entry));
  }
}

}  // namespace

const Tile* find_tile(const Tilesets& tilesets, std::uint32_t gid) {
  const auto after = tilesets.upper_bound(gid & gid_bit::tile);
  if (after == tilesets.begin()) return nullptr;
  const auto& [first, set] = *std::prev(after);
  const std::int64_t id = (gid & gid_bit::tile) - first;
  const auto found = set->tiles.find(id);
  if (found != set->tiles.end()) return &found->second;
  return id < set->count ? &set->plain : nullptr;
}

std::int64_t tile_id(const Tilesets& tilesets, std::uint32_t gid) {
  return (gid & gid_bit::tile) - std::prev(tilesets.upper_bound(gid & gid_bit::tile))->first;
}

std::string no_such_tile(const Tilesets& tilesets, std::uint32_t gid) {
  const std::int64_t index = gid & gid_bit::tile;
  const auto after = tilesets.upper_bound(index);
  if (after == tilesets.begin()) return fmt::format("the tile gid {} is out of range: no tileset covers it", index);
  const auto& [first, set] = *std::prev(after);
  return fmt::format("the tile gid {} is out of range: tileset `{}` has no tile {}", index, set->name, index - first);
}

const Node& TiledObject::operator[](std::string_view key) const {
  for (const Node* source : sources) {
    if (const Node* value = source->find(key)) return *value;
  }
  return (*sources.front())[key];
}

Tilesets TiledFiles::tilesets(std::span<const Node> references) {
  Tilesets sets;
  for (const Node& reference : references) {
    const std::int64_t first = whole_in(required(reference, "firstgid"), 1, gid_bit::tile);
    const Node& path = reference["source"];
    if (path.text.starts_with(":/")) continue;  // Tiled's built-in tiles, for automapping rules.
    sets[first] = &tileset(path.is_null() ? reference : document(path, "tileset"));
  }
  return sets;
}

TiledObject TiledFiles::object(const Node& source, const Tilesets& tilesets) {
  TiledObject object;
  const Tilesets* sets = &tilesets;
  for (const Node* next = &source;;) {
    object.sources.push_back(next);
    object.properties = TiledProperties(*next).with(object.properties);
    if (object.class_name.empty()) object.class_name = class_of(*next);
    if (object.tilesets == nullptr && !(*next)["gid"].is_null()) {
      object.gid = static_cast<std::uint32_t>(whole_in((*next)["gid"], 0, 0xffffffff));
      object.tilesets = sets;
    }
    if (text_of(*next, "template").empty()) return object;

    const Node& path = (*next)["template"];
    const Node& file = document(path, "template");
    next = &required(file, "object");
    if (std::ranges::count(object.sources, next) > 0)
      refuse(path.at, "templates form a cycle: `{}` leads back to itself", path.text);
    if (object.sources.size() > limit::include_depth)
      refuse(path.at, "templates are nested more than {} deep", limit::include_depth);
    const auto [entry, is_new] = template_tilesets_.try_emplace(&file);
    if (is_new && !file["tileset"].is_null()) entry->second = this->tilesets({&file["tileset"], 1});
    sets = &entry->second;
  }
}

const Node& TiledFiles::document(const Node& path, std::string_view type) {
  if (trim(path.text).empty()) refuse(path.at, "`{}` must name a {} file", path.key, type);
  const Node*& root = opened_[{path.at.file, path.text}];
  if (root == nullptr) {
    const SourceFile& file = request_.open(*path.at.file, replace_all(trim(path.text), "\\", "/"), path.at);
    if (!documents_.contains(file.name)) documents_[file.name] = parse_level_file(file, request_.old);
    root = &documents_[file.name];
  }
  const std::string found = text_of(*root, "type");
  if (!found.empty() && found != type) refuse(path.at, "`{}` is a {}, and a {} is needed here", path.text, found, type);
  return *root;
}

const Tileset& TiledFiles::tileset(const Node& source) {
  const auto [entry, is_new] = tilesets_.try_emplace(&source);
  Tileset& set = entry->second;
  if (!is_new) return set;
  constexpr std::int64_t largest_tile = 1'000'000;
  const auto side = [&](std::string_view key) {
    return static_cast<double>(std::max<std::int64_t>(whole_in(required(source, key), 0, largest_tile), 1));
  };
  const Node& offset = table_of(source, "tileoffset");
  set.name = text_of(source, "name");
  set.id_key = text_of(source, "id key");
  set.count = count_of(source);
  set.plain = {.set = &set, .size = {side("tilewidth"), side("tileheight")}, .properties = TiledProperties(source)};
  set.offset = {number_of(offset, "x"), number_of(offset, "y")};
  set.alignment = alignment_of(source);
  set.fits_grid = text_of(source, "tilerendersize") == "grid";
  set.keeps_aspect = text_of(source, "fillmode") == "preserve-aspect-fit";
  read_tiles(source, set);
  return set;
}

}  // namespace restep
