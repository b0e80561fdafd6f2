#include "shrink/edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <ranges>
#include <utility>

#include "base/toml.hpp"
#include "scene/load/load.hpp"

namespace restep {

namespace {

NodePath extended(NodePath path, std::size_t place) {
  path.push_back(place);
  return path;
}

void add_optional_keys(const Node& node, const NodePath& path, std::vector<NodePath>& paths) {
  // Without the second group a scene might still fail, but for another reason: any bullet passes through a loose wall.
  static const Strings needed = split(
      "name shape size radius length points do target other value values at from to frame frames b event draws range "
      "type position angle offset sensor one_way bullet enabled layer category mask group",
      ' ');
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    const Node& item = node.items[i];
    if (path.empty() && (item.key == "expect" || item.key == "solver" || item.key == "world")) continue;
    const bool has_tables = item.is_list() && !item.items.empty() && item.items[0].is_table();
    if (node.is_table() && !has_tables && !(path.empty() && item.is_table()) &&
        std::ranges::count(needed, item.key) == 0)
      paths.push_back(extended(path, i));
    if (item.is_table() || has_tables) add_optional_keys(item, extended(path, i), paths);
  }
}

void round_numbers(Node& node, int places) {
  if (node.key == "normals") return;
  if (node.is_number() && std::abs(node.number) < 1e15)
    node.number = parse_number(fmt::format("{:.{}f}", node.number, places)).value_or(node.number) + 0.0;
  for (Node& item : node.items) round_numbers(item, places);
}

void add_names(const Node& table, std::set<std::string>& names) {
  if (table["name"].is_text()) names.insert(table["name"].text);
  for (const Node& item : table.items) add_names(item, names);
}

bool names_any(const Node& table, const std::set<std::string>& names) {
  const auto is_named = [&](const char* key) { return names.contains(table[key].text); };
  return std::ranges::any_of(std::array{"target", "other", "a", "b", "joint_a", "joint_b"}, is_named) ||
         (table.find("joint") != nullptr && names_any(table["joint"], names));
}

Node& mutable_node_at(Node& flat, const NodePath& path) { return const_cast<Node&>(node_at(flat, path)); }

}  // namespace

const Node& node_at(const Node& flat, const NodePath& path) {
  const Node* node = &flat;
  for (const std::size_t place : path) node = &node->items[place];
  return *node;
}

std::vector<NodePath> tables_of(const Node& flat, const std::string& list) {
  std::vector<NodePath> paths;
  for (const NodePath& parent : list == "collider" ? tables_of(flat, "body") : std::vector<NodePath>(1)) {
    const Node& table = node_at(flat, parent);
    const Node* found = table.find(list);
    for (std::size_t i = 0; found != nullptr && i < found->items.size(); ++i)
      paths.push_back(extended(extended(parent, static_cast<std::size_t>(found - table.items.data())), i));
  }
  return paths;
}

std::vector<NodePath> optional_keys(const Node& flat) {
  std::vector<NodePath> paths;
  add_optional_keys(flat, {}, paths);
  return paths;
}

Node without(Node flat, std::vector<NodePath> paths) {
  std::set<std::string> gone;
  std::ranges::sort(paths, std::greater<>());
  for (const NodePath& path : paths) {
    Node& parent = mutable_node_at(flat, {path.begin(), std::prev(path.end())});
    const Node removed = std::move(parent.items[path.back()]);
    parent.items.erase(parent.items.begin() + static_cast<std::ptrdiff_t>(path.back()));
    add_names(removed, gone);
    Node* rows = parent.key == "input" ? flat.find("inputs") : nullptr;
    for (std::size_t i = 0; rows != nullptr && i < rows->items.size(); ++i) rows->items[i].erase(removed.key);
  }
  for (const char* key : {"joint", "action"}) {
    Node* list = flat.find(key);
    if (list == nullptr) continue;
    std::erase_if(list->items, [&](const Node& table) {
      if (!names_any(table, gone)) return false;
      add_names(table, gone);
      return true;
    });
  }
  if (Node* rows = flat.find("inputs"))
    std::erase_if(rows->items, [](const Node& row) { return row.items.size() < 2; });
  return flat;
}

Node rounded(Node flat, const NodePath& path, int places) {
  round_numbers(mutable_node_at(flat, path), places);
  return flat;
}

ScenePtr load_flat(const Node& flat, const Strings& overrides) {
  return load_scene({.files = {{"shrunk.toml", compact_scene_toml(flat)}}, .overrides = overrides}, {});
}

ScenePtr load_repaired(Node& flat) {
  for (;;) {
    try {
      return load_flat(flat);
    } catch (const Error& error) {
      // Each table has a line to itself.
      const SourceFile file{.text = compact_scene_toml(flat)};
      flat = parse_toml(file);
      std::vector<NodePath> paths;
      for (const char* list : {"joint", "action", "query", "probes"}) {
        for (const NodePath& path : tables_of(flat, list)) {
          if (std::ranges::count(error.diagnostics, node_at(flat, path).at.line, &Diagnostic::line) != 0)
            paths.push_back(path);
        }
      }
      if (paths.empty()) throw;
      flat = without(std::move(flat), paths);
    }
  }
}

}  // namespace restep
