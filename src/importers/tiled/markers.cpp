#include <algorithm>
#include <map>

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

// The upright box around an object.
Node marker_of(const TiledLayer& layer, const TiledObject& object) {
  const Affine pose =
      Affine::turned(layer.offset + Vec{object.number("x"), object.number("y")}, object.number("rotation"));
  const std::optional<ObjectShape> shape = entity_info(object);
  Points points = shape ? shape->outline() : Points{};
  if (points.empty()) points = {{}};
  const Tile* tile = (object.gid & gid_bit::tile) != 0 ? find_tile(*object.tilesets, object.gid) : nullptr;
  const Vec shift = tile != nullptr && shape
                        ? Vec{shape->size.x * tile->set->alignment.x, shape->size.y * tile->set->alignment.y}
                        : Vec{};
  Bounds box;
  for (const Vec point : points) box.add(pose(point - shift));
  Node marker = table_at(object.at());
  put(marker, "position", vec_node(rounded((box.low + box.high) / 2)));
  if (box.high != box.low) put(marker, "size", vec_node(rounded(box.high - box.low)));
  return marker;
}

}  // namespace

Node read_markers(TiledMap& map, const std::vector<TiledLayer>& layers, const Location& at) {
  Node markers = table_at(at);
  std::vector<NameRequest> requests;
  for (const TiledLayer& layer : layers) {
    for (const Node& source : (*layer.source)["objects"].items) {
      if (map.solid_objects.contains(&source)) continue;
      // A fault in an object that isn't solid mustn't stop the level from loading.
      try {
        const TiledObject object = map.files.object(source, map.tilesets);
        const NameRequest request = name_of_object(object, object.class_name);
        const std::string name = as_identifier(trim(request.name).empty() ? object.class_name : request.name);
        if (name.empty()) continue;
        markers.items.push_back(marker_of(layer, object));
        requests.push_back({.name = name, .mark = as_identifier(request.mark)});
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
