#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "importers/tiled/tiled.hpp"

namespace restep {

namespace {

// An object's shapes, from its position and before its rotation.
struct ObjectShapes {
  std::vector<ObjectShape> shapes;
  Vec center;  // Where its body's origin goes.
};

ObjectShapes plain_object_shapes(const TiledObject& object) {
  const std::optional<ObjectShape> shape = shape_of(object);
  if (!shape) return {};
  return {.shapes = {*shape}, .center = shape->place(shape->size / 2)};
}

ObjectShapes tile_object_shapes(TiledMap& map, const TiledObject& object, const Tile& tile) {
  const Vec size = tile_object_size(object, tile);
  const Affine corner = tile_alignment(tile, size);
  map.spend(tile.shapes.size(), object.at());
  std::vector<ObjectShape> shapes = tile_shapes(tile, object.gid, size, map.files);
  if (tile.shapes.empty()) shapes = {{.size = tile.size, .place = image_to_box(tile, 0, size), .at = object.at()}};
  for (ObjectShape& shape : shapes) shape.place = corner * shape.place;
  return {.shapes = std::move(shapes), .center = corner(size / 2)};
}

// Returns whether it has a shape.
bool add_object(TiledMap& map, const TiledLayer& layer, const TiledObject& object, const Tile* tile,
                const LevelRule* rule) {
  ObjectShapes shapes = tile != nullptr ? tile_object_shapes(map, object, *tile) : plain_object_shapes(object);
  for (ObjectShape& shape : shapes.shapes) {
    if (tile != nullptr || rule == nullptr || !rule->heights || shape.kind != ObjectShape::Kind::box) continue;
    shape.kind = ObjectShape::Kind::polygon;
    shape.points = rule->slope_in(shape.size);
  }
  const TiledProperties properties =
      (tile != nullptr ? layer.properties.with(tile->properties) : layer.properties).with(object.properties);
  const std::string class_name = object.class_with(tile);
  const double degrees = object.number("rotation");
  const Affine pose = Affine::turned(layer.offset + Vec{object.number("x"), object.number("y")}, degrees);

  Node body = map.new_body(object.at(), layer, properties, class_name);
  if (rule != nullptr && rule->takes_whole_layer() && rule->layer != class_name)
    append(body, "tags", literal_name(rule->layer));
  if (const Vec position = rounded(pose(shapes.center)); position != Vec{}) put(body, "position", vec_node(position));
  if (degrees != 0) put(body, "angle", degrees_node(degrees));
  for (const ObjectShape& shape : shapes.shapes) map.add_shape(body, shape, {.origin = -shapes.center}, properties);
  map.add_body(std::move(body), name_of_object(object, class_name));
  return !shapes.shapes.empty();
}

// A material on something that isn't solid is more likely an oversight than a choice.
void warn_of_unused_material(TiledMap& map, const TiledLayer& layer, const TiledObject& object) {
  if (layer.solid.has_value() || object.properties.claim()) return;
  for (const char* key : {"friction", "density", "restitution"}) {
    if (object.properties[key].is_null()) continue;
    map.warnings.add(object.at(), fmt::format("this object has `{}`, but is left out: nothing says that it or layer "
                                              "`{}` is solid",
                                              key, layer.path.back()));
    return;
  }
}

}  // namespace

// Tiled never gives an id out twice, so it makes a lasting name. Maps from before 0.11 have none.
NameRequest name_of_object(const TiledObject& object, const std::string& class_name) {
  const std::string id = text_of(*object.sources.front(), "id");
  const Node& name = object["name"];
  return {.name = name.is_number() ? shortest(name.number) : name.text,
          .kind = trim(class_name).empty() ? "object" : class_name,
          .mark = id.empty() ? mark_of(shortest(object.number("x")) + " " + shortest(object.number("y")))
                             : literal_name(id)};
}

LayerTally read_object_layer(TiledMap& map, const TiledLayer& layer) {
  LayerTally tally;
  for (const Node& source : tables_of(*layer.source, "objects")) {
    TiledObject object = map.files.object(source, map.tilesets);
    const bool has_tile = (object.gid & gid_bit::tile) != 0;
    const Tile* tile = object.tile();
    const std::string class_name = object.class_with(tile);
    const std::int64_t id = tile != nullptr ? tile_id(*object.tilesets, object.gid) : 0;
    const LevelRule* rule = map.rules.find(layer.path, false, class_name, tile, id);
    if (rule != nullptr) object.properties = object.properties.with(TiledProperties::listed_in(rule->properties));
    if (rule != nullptr && tile != nullptr) tile = &map.rules.apply(*rule, *tile);
    std::string reason = layer.reason_for(object.properties, tile);
    if (rule != nullptr && !reason.empty()) reason = "a rule";
    if (has_tile && tile == nullptr)
      map.report_lost_tile(object["gid"].at, !reason.empty(), no_such_tile(*object.tilesets, object.gid));
    if (reason.empty()) warn_of_unused_material(map, layer, object);
    const bool taken = !reason.empty() && add_object(map, layer, object, tile, rule);
    ++(taken ? tally.taken : tally.others);
    if (!taken) continue;
    tally.reasons.insert(reason);
    if (rule == nullptr) map.solid_objects.insert(&source);  // What a rule names stays a marker, so it can be a goal.
    const TiledProperties inherited = tile != nullptr ? layer.properties.with(tile->properties) : layer.properties;
    if (rule == nullptr && !class_name.empty() && inherited.with(object.properties).is_plain_solid())
      tally.plain_classes.insert(class_name);
  }
  return tally;
}

}  // namespace restep
