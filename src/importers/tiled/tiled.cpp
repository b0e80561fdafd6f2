#include "importers/tiled/tiled.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/limits.hpp"
#include "compat/old_levels.hpp"
#include "importers/layer_names.hpp"
#include "scene/write/spec_tables.hpp"

namespace restep {

namespace {

NameHint hint_under(const OldRules& old, std::string_view name) {
  if (!old.chooses_layers_by_old_names) return hint_in(name);
  return was_solid_layer_name(name) ? NameHint::solid : NameHint::none;
}

TiledLayer layer_within(const TiledLayer& group, const Node& source, const OldRules& old) {
  const TiledProperties own(source);
  const std::string class_name = text_of(source, "class");
  TiledLayer layer = group;
  layer.source = &source;
  layer.path.push_back(text_of(source, "name"));
  layer.offset += {number_of(source, "offsetx"), number_of(source, "offsety")};
  layer.parallax = {group.parallax.x * number_of(source, "parallaxx", 1),
                    group.parallax.y * number_of(source, "parallaxy", 1)};
  layer.properties = group.properties.with(own);
  if (!trim(class_name).empty()) layer.classes.push_back(class_name);
  // The keys with spaces, and `scenery`, come from `tiled_map_of_ldtk`.
  if (const double side = number_of(source, "cell size"); side > 0) layer.cell = {side, side};
  const NameHint by_name = hint_under(old, layer.path.back());
  const NameHint by_class = hint_under(old, class_name);
  if (const Node* reason = source.find("solid because")) {
    layer.reason = reason->text;
    if (!layer.reason.empty()) layer.solid = true;
    layer.is_marked_scenery = flag_of(source, "scenery");
    if (layer.is_marked_scenery || by_name == NameHint::not_solid) layer.solid = false;
  } else if (const auto claim = own.claim()) {
    layer.solid = claim->solid;
    layer.is_marked_scenery = !claim->solid;
    layer.reason = fmt::format("property `{}`", claim->property);
  } else if (by_name == NameHint::not_solid || by_class == NameHint::not_solid) {
    layer.solid = false;
  } else if (by_name == NameHint::solid || by_class == NameHint::solid) {
    layer.solid = true;
    layer.reason = by_class == NameHint::solid ? "class" : "name";
  }
  // A layer that scrolls at another speed than the camera is scenery, whatever its tiles are elsewhere.
  layer.is_scenery = layer.solid != true && (layer.is_marked_scenery || layer.parallax != Vec{1, 1});
  return layer;
}

void gather_layers(const TiledLayer& group, const OldRules& old, std::vector<TiledLayer>& layers) {
  constexpr std::size_t most_layers = 10'000;
  constexpr std::size_t longest_name = 1000;  // Each layer holds a copy of its groups' names.
  for (const Node& source : tables_of(*group.source, "layers")) {
    if (layers.size() >= most_layers) refuse(source.at, "a map may have at most {} layers", most_layers);
    if (source["name"].text.size() + source["class"].text.size() > longest_name)
      refuse(source.at, "a layer's name and class may have at most {} bytes", longest_name);
    const Node& type = required(source, "type");
    if (type.text == "group") {
      gather_layers(layer_within(group, source, old), old, layers);
    } else if (type.text == "tilelayer" || type.text == "objectgroup") {
      layers.push_back(layer_within(group, source, old));
    } else if (type.text != "imagelayer") {
      refuse(type.at, "{} isn't a type of layer", shown(type));
    }
  }
}

std::string layer_listing(const std::vector<TiledLayer>& layers) {
  Strings names;
  for (const TiledLayer& layer : layers) names.push_back("`" + join(layer.path, "/") + "`");
  return names.empty() ? "it has no tile or object layers" : "its layers are " + join(names, ", ");
}

// By its name or its path, or by those of a group that holds it.
bool answers_to(const TiledLayer& layer, const std::string& pattern, bool exactly) {
  const auto matches = [&](const std::string& name) {
    return exactly ? name == pattern : glob_matches(lower(trim(pattern)), lower(trim(name)));
  };
  std::string path;
  for (const std::string& name : layer.path) {
    path += name;
    if (matches(name) || matches(path)) return true;
    path += '/';
  }
  return false;
}

std::vector<TiledLayer> chosen_layers(const std::vector<TiledLayer>& layers, const Strings& wanted,
                                      const Location& at) {
  std::set<std::size_t> indices;
  for (const std::string& pattern : wanted) {
    const auto any = [&](bool exactly) {
      return std::ranges::any_of(layers, [&](const TiledLayer& layer) { return answers_to(layer, pattern, exactly); });
    };
    const bool exactly = any(true);
    if (!exactly && !any(false)) {
      Strings names;
      for (const TiledLayer& layer : layers) names.push_back(layer.path.back());
      refuse(at, "this map has no layer `{}`: {}{}", pattern, layer_listing(layers), did_you_mean(pattern, names));
    }
    for (std::size_t i = 0; i < layers.size(); ++i) {
      if (answers_to(layers[i], pattern, exactly)) indices.insert(i);
    }
  }
  std::vector<TiledLayer> chosen;
  for (const std::size_t i : indices) {
    chosen.push_back(layers[i]);
    chosen.back().solid = true;
    chosen.back().is_scenery = false;
    chosen.back().reason = "request";
  }
  return chosen;
}

void check_orientation(const Node& source) {
  const std::string orientation = lower(trim(text_of(source, "orientation")));
  if (!orientation.empty() && orientation != "orthogonal")
    refuse(source["orientation"].at, "this map is {}, and only orthogonal maps can be read", orientation);
}

// A tile is a metre high unless the map says otherwise.
double units_of(const Node& source, Vec cell) {
  const TiledProperties properties(source);
  const Node& value = properties[properties["units_per_meter"].is_null() ? "pixels_per_meter" : "units_per_meter"];
  if (value.is_null()) return cell.y;
  if (number_in(value) <= 0) refuse(value.at, "the number of pixels in a metre must be above 0");
  return number_in(value);
}

// As in "class `spikes`; tile 3, 4 of `cave`".
std::string plain_solids_in(const LayerTally& tally, bool is_int_grid) {
  Strings parts;
  for (const std::string& name : tally.plain_classes) parts.push_back(fmt::format("class `{}`", name));
  for (const auto& [tileset, ids] : tally.plain_ids) {
    parts.push_back(is_int_grid ? fmt::format("value {}", fmt::join(ids, ", "))
                                : fmt::format("tile {} of `{}`", fmt::join(ids, ", "), tileset));
  }
  return join(parts, "; ");
}

void read_layers(TiledMap& map, const std::vector<TiledLayer>& layers, Level& level) {
  for (const TiledLayer& layer : layers) {
    const bool tiles = (*layer.source)["type"].text == "tilelayer";
    map.cell = layer.cell;
    const LayerTally tally = tiles ? read_tile_layer(map, layer) : read_object_layer(map, layer);
    if (tally.taken == 0) continue;
    if (const std::string plain = plain_solids_in(tally, flag_of(*layer.source, "int grid")); !plain.empty())
      level.plain_solids.push_back(fmt::format("layer `{}`: {}", join(layer.path, "/"), plain));
    level.taken.push_back(fmt::format("layer `{}`: {}{}, by {}", join(layer.path, "/"),
                                      tally.others > 0 ? fmt::format("{} of ", tally.taken) : "",
                                      counted(tally.taken + tally.others, tiles ? "tile" : "object"),
                                      join({tally.reasons.begin(), tally.reasons.end()}, " and ")));
  }
}

Node document_of(TiledMap& map, const Location& at) {
  Node document = table_at(at);
  put(document, "world", Node::table({{"units_per_meter", map.units_per_meter}, {"y_axis", "down"}}));
  const Strings names = LevelNames().grant(map.requests);
  for (std::size_t i = 0; i < names.size(); ++i) put(map.bodies[i], "name", names[i]);
  put(document, "body", Node::list(std::move(map.bodies)));
  return document;
}

}  // namespace

std::string TiledLayer::reason_for(const TiledProperties& own, const Tile* tile) const {
  const auto by = [&](const TiledProperties::Claim& claim, std::string_view kind) {
    if (!claim.solid) return std::string();
    return solid == true ? reason : fmt::format("{} property `{}`", kind, claim.property);
  };
  if (const auto claim = own.claim()) return by(*claim, "object");
  if (is_scenery || solid == false) return {};
  if (const auto claim = tile != nullptr ? tile->properties.claim() : std::nullopt) return by(*claim, "tile");
  if (solid == true) return reason;
  return tile != nullptr && !tile->shapes.empty() ? "tile collision shapes" : "";
}

Node TiledMap::new_body(const Location& at, const TiledLayer& layer, const TiledProperties& properties,
                        const std::string& class_name) {
  Node body = table_at(at);
  std::set<std::string> tags{literal_name(class_name)};
  for (const std::string& name : layer.classes) tags.insert(literal_name(name));
  for (const std::string& tag : tags) {
    spend(tag.size(), at);
    if (!tag.empty()) append(body, "tags", tag);
  }
  properties.copy_body_keys(body);
  properties.warn_of_other_classes(warnings);
  return body;
}

ColliderMaker TiledMap::maker(const Location& at, const Node& body) {
  return {.at = at, .units_per_meter = units_per_meter, .dynamic = body["type"].is_null(), .warnings = warnings};
}

void TiledMap::add_colliders(Node& body, std::vector<Node> colliders, const TiledProperties& properties) {
  constexpr std::size_t cost_of_keys = 10;
  for (Node& collider : colliders) {
    spend(collider["points"].items.size() + cost_of_keys, body.at);
    properties.copy_collider_keys(collider, warnings);
    append(body, "collider", std::move(collider));
  }
}

void TiledMap::add_shape(Node& body, ObjectShape shape, const Affine& place, const TiledProperties& properties) {
  spend(shape.points.size() + 1, body.at);
  shape.place = place * shape.place;
  add_colliders(body, shape.colliders(maker(shape.at, body)), properties.with(shape.properties));
}

void TiledMap::add_body(Node body, NameRequest request) {
  const std::vector<Node>& colliders = body["collider"].items;
  if (colliders.empty()) return;
  spend(request.name.size(), body.at);
  // As in Box2D's usual setting, a body that its colliders give no mass weighs 1 kg.
  if (body["type"].is_null() && body["mass"].is_null() && !has_dense_collider(body)) {
    put(body, "mass", 1);
    put(body, "fixed_rotation", true);
  }
  inline_lone_collider(body);
  bodies.push_back(std::move(body));
  requests.push_back(std::move(request));
}

void TiledMap::report_lost_tile(const Location& at, bool solid, const std::string& message) {
  if (solid) refuse(at, "{}", message);
  warnings.add(at, message);
}

void TiledMap::spend(std::size_t points, const Location& at) {
  constexpr std::size_t most = 2 * limit::entities;
  if ((spent += points) > most)
    refuse(at, "this map's shapes have more than the limit of {} points; choose fewer layers", most);
}

Level read_tiled(const Node& source, const LevelRequest& request) {
  const Strings& layers = request.layers;
  constexpr std::int64_t largest_cell = 100'000;
  check_orientation(source);
  const auto side = [&](std::string_view key) {
    return static_cast<double>(whole_in(required(source, key), 1, largest_cell));
  };
  const Vec cell{side("tilewidth"), side("tileheight")};
  TiledMap map{.cell = cell,
               .units_per_meter = units_of(source, cell),
               .old = request.old,
               .files = TiledFiles(request),
               .decoder = TileDecoder(source),
               .rules = LevelRules(request.rules)};
  map.tilesets = map.files.tilesets(tables_of(source, "tilesets"));

  std::vector<TiledLayer> all;
  gather_layers({.source = &source, .cell = cell}, request.old, all);
  Level level;
  read_layers(map, layers.empty() ? all : chosen_layers(all, layers, source.at), level);
  if (!request.old.skips_later_refusals) map.rules.refuse_unused();
  if (map.bodies.empty()) {
    std::vector<Diagnostic> messages = map.warnings.list();
    messages.insert(
        messages.begin(),
        error_at(source.at, fmt::format("nothing in {} is solid; name the solid layers with --layer, or with "
                                        "`layers` in [[level]]: {}",
                                        layers.empty() ? "this map" : "those layers", layer_listing(all))));
    throw Error(Exit::bad_input, std::move(messages));
  }
  level.document = document_of(map, source.at);
  if (Node markers = request.old.has_no_markers ? Node() : read_markers(map, all, source.at); !markers.items.empty())
    put(level.document, "marker", std::move(markers));
  level.warnings = map.warnings.list();
  return level;
}

}  // namespace restep
