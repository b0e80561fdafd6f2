#include "compat/old_levels.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/text.hpp"

namespace restep {

namespace {

// Format 1's release took the members of any class or list as the owner's own properties, and the last of a name won.
void flatten_properties(const Node& properties, Node& flat) {
  for (const Node& property : properties.items) {
    const Node& value = properties.is_list() ? property["value"] : property;
    if (value.is_list() || value.is_table()) {
      flatten_properties(value, flat);
    } else {
      flat.items.emplace_back(value).key = properties.is_list() ? property["name"].text : property.key;
    }
  }
}

}  // namespace

void rewrite_as_format_1(Node& node) {
  if (node.is_null()) node.at = {};  // A null counted as a missing value.
  node.erase("parallaxx");
  node.erase("parallaxy");
  if (Node* shapes = node.find("objectgroup")) shapes->erase("properties");
  if (const Node* properties = node.find("properties")) {
    Node flat = Node::table();
    flatten_properties(*properties, flat);
    node.set("properties", std::move(flat));
  }
  for (Node& item : node.items) rewrite_as_format_1(item);
}

bool was_solid_layer_name(std::string_view name) {
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::string spaced = " ";
  for (const char c : name) {
    if (is_capital(c) && is_small(spaced.back())) spaced += ' ';
    spaced += is_small(c) || is_capital(c) ? c : ' ';
  }
  spaced = lower(spaced) + " ";
  const auto has = [&](const std::string& word) { return spaced.find(" " + word + " ") != std::string::npos; };
  const char* solid =
      "collision collisions collider colliders collide collides collidable collidables solid solids physics";
  return std::ranges::any_of(split(solid, ' '), has) && std::ranges::none_of(split("no non not without", ' '), has);
}

bool was_solid_int_grid_name(std::string_view name) {
  const auto has = [&](const std::string& part) { return lower(name).find(part) != std::string::npos; };
  return std::ranges::any_of(split("collis collid solid wall ground terrain platform physic", ' '), has) &&
         !has("background");
}

}  // namespace restep
