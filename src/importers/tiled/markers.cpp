#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "importers/tiled/tiled.hpp"

namespace restep {

namespace {

// "Player start" is read in an expression as `marker.Player_start.x`.
std::string as_identifier(std::string_view text) {
  std::string name(trim(text));
  const auto is_plain = [](char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  std::ranges::replace_if(name, [&](char c) { return !is_plain(c) && static_cast<unsigned char>(c) < 0x80; }, '_');
  return name;
}

// What the editor draws of an object, from its position and before its rotation. Nothing for a point.
std::optional<ObjectShape> drawn_shape(const TiledObject& object, const Tile* tile, const OldRules& old) {
  std::optional<ObjectShape> shape = shape_of(object);
  if (old.has_plain_markers) {
    if (tile != nullptr && shape) shape->place = tile_alignment(*tile, shape->size) * shape->place;
    return shape;
  }
  if (tile != nullptr) {
    const Vec size = tile_object_size(object, *tile);
    return ObjectShape{.size = tile->size, .place = tile_alignment(*tile, size) * image_to_box(*tile, 0, size)};
  }
  if (!object["text"].is_null()) return ObjectShape{.size = {object.number("width"), object.number("height")}};
  return shape;
}

Node marker_of(const TiledLayer& layer, const TiledObject& object, const std::optional<ObjectShape>& shape,
               const std::string& class_name) {
  const Vec position{object.number("x"), object.number("y")};
  const Affine pose = Affine::turned(layer.offset + position, object.number("rotation"));
  Points points = shape ? shape->outline() : Points{};
  if (points.empty()) points = {{}};
  Bounds box;
  for (const Vec point : points) box.add(pose(point));
  const Vec center = rounded((box.low + box.high) / 2);
  Node marker = table_at(object.at());
  put(marker, "position", vec_node(center));
  if (box.high != box.low) put(marker, "size", vec_node(rounded(box.high - box.low)));
  // These two keys come from `tiled_map_of_ldtk`.
  const Vec pivot = rounded(pose({object.number("pivot x"), object.number("pivot y")}));
  if (pivot != center) put(marker, "pivot", vec_node(pivot));
  for (const std::string& tag : std::set{literal_name(class_name), literal_name(layer.path.back())}) {
    if (!tag.empty()) append(marker, "tags", tag);
  }
  return marker;
}

void add_marker(TiledMap& map, const TiledLayer& layer, const Node& source, Node& markers,
                std::vector<NameRequest>& requests) {
  const TiledObject object = map.files.object(source, map.tilesets);
  const Tile* tile = object.tile();
  const std::string class_name = object.class_with(map.old.has_plain_markers ? nullptr : tile);
  const NameRequest request = name_of_object(object, class_name);
  const std::string name = as_identifier(trim(request.name).empty() ? class_name : request.name);
  if (name.empty() && map.old.has_plain_markers) return;
  markers.items.push_back(marker_of(layer, object, drawn_shape(object, tile, map.old), class_name));
  const std::string kind = trim(layer.path.back()).empty() ? "object" : as_identifier(layer.path.back());
  requests.push_back({.name = name, .kind = kind, .mark = as_identifier(request.mark)});
}

}  // namespace

Node read_markers(TiledMap& map, const std::vector<TiledLayer>& layers, const Location& at) {
  constexpr std::size_t cost_of_a_marker = 8;
  Node markers = table_at(at);
  std::vector<NameRequest> requests;
  for (const TiledLayer& layer : layers) {
    for (const Node& source : (*layer.source)["objects"].items) {
      if (map.solid_objects.contains(&source)) continue;
      if (!map.old.skips_later_refusals) map.spend(cost_of_a_marker, source.at);
      // A fault in an object that isn't solid mustn't stop the level from loading.
      try {
        add_marker(map, layer, source, markers, requests);
      } catch (const Error& error) {
        map.warnings.add(source.at, "this object isn't a marker: " + error.diagnostics.at(0).message);
      }
    }
  }
  const Strings names = LevelNames().grant(requests);
  for (std::size_t i = 0; i < names.size(); ++i) {
    markers.items[i].key = names[i];
    markers.items[i].key_at = markers.items[i].at;
  }
  return markers;
}

}  // namespace restep
