#include "shrink/edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <string>
#include <utility>

#include "model/selector.hpp"
#include "scene/fields/sections.hpp"
#include "scene/load/input_log.hpp"
#include "scene/load/load.hpp"

namespace restep {

namespace {

// Entities' tags, by their names.
using NamedEntities = std::map<std::string, Strings>;

void round_numbers(Node& node, int places) {
  if (node.key == "normals") return;
  if (node.is_number() && std::abs(node.number) < 1e15)
    node.number = parse_number(fmt::format("{:.{}f}", node.number, places)).value_or(node.number) + 0.0;
  for (Node& item : node.items) round_numbers(item, places);
}

// A name that is filled in as the scene runs is taken up to its first brace.
void add_entities(const Node& node, NamedEntities& entities) {
  if (const std::string& name = node["name"].text; !name.empty())
    entities[name.substr(0, name.find('{'))] = names_under(node, "tags");
  for (const Node& item : node.items) add_entities(item, entities);
}

bool matches_any(const std::string& pattern, const NamedEntities& entities) {
  if (!is_glob(pattern) && !pattern.starts_with('#')) return entities.contains(pattern);
  return std::ranges::any_of(entities,
                             [&](const auto& each) { return pattern_matches(pattern, each.first, each.second); });
}

// Whether a selector or an expression names what has gone, and nothing that is left.
bool needs_gone(const std::string& text, Role role, const NamedEntities& gone, const NamedEntities& left) {
  const auto is_lost = [&](const std::string& name) { return matches_any(name, gone) && !matches_any(name, left); };
  if (role != Role::expression) return role == Role::entity && is_lost(text);
  if (text.find('{') != std::string::npos) return false;
  return any_term(parse_expression(text), [&](const Term& term) {
    return (term.op == Term::Op::text || (!term.property.empty() && !term.is_marker())) && is_lost(term.name);
  });
}

// It only saves tries: a scene that still names what went doesn't load, and so isn't taken.
void remove_dependents(Node& flat, NamedEntities gone) {
  while (!gone.empty()) {
    NamedEntities left;
    add_entities(flat, left);
    NamedEntities next;
    for (Node& section : flat.items) {
      const Section* row = find_section(section.key);
      if (row == nullptr || row->is_essential || (!row->is_list() && row->type != ValueType::named_formulas)) continue;
      std::vector<Node> kept;
      for (Node& entry : section.items) {
        bool is_lost = entry.is_text() && needs_gone(entry.text, Role::expression, gone, left);
        if (entry.is_table()) {
          for_each_text(entry, section.key, [&](const Node& text, const KeyGuide& key) {
            is_lost = is_lost || needs_gone(text.text, key.field.role, gone, left);
          });
        }
        if (is_lost) {
          add_entities(entry, next);
        } else {
          kept.push_back(std::move(entry));
        }
      }
      section.items = std::move(kept);
    }
    gone = std::move(next);
  }
}

void drop_empty_rows(Node& rows) {
  std::erase_if(rows.items, [](const Node& row) { return row.items.size() < 2; });
}

Node& mutable_node_at(Node& flat, const NodePath& path) { return const_cast<Node&>(node_at(flat, path)); }

}  // namespace

const Node& node_at(const Node& flat, const NodePath& path) {
  const Node* node = &flat;
  for (const std::size_t place : path) {
    ensure(place < node->items.size(), "a path leads out of its document");
    node = &node->items[place];
  }
  return *node;
}

std::vector<NodePath> entries_of(const Node& flat, std::string_view section) {
  std::vector<NodePath> paths;
  for (const NodePath& parent : section == "collider" ? entries_of(flat, "body") : std::vector<NodePath>(1)) {
    const Node& table = node_at(flat, parent);
    const Node* found = table.find(section);
    for (std::size_t i = 0; found != nullptr && i < found->items.size(); ++i) {
      paths.push_back(parent);
      paths.back().insert(paths.back().end(), {static_cast<std::size_t>(found - table.items.data()), i});
    }
  }
  return paths;
}

std::vector<NodePath> optional_keys(Node& flat) {
  std::vector<NodePath> paths;
  for_each_key(flat, "scene", [&](const Node& entry, const KeyGuide& key, const NodePath& path) {
    const Section* section = find_section(flat.items[path[0]].key);
    if (section != nullptr && path.size() == 1 && entry.key != "inputs") return;
    const bool is_bookkeeping = entry.key == "draws" || entry.key == "indices";
    if (section != nullptr && section->is_essential && !is_bookkeeping) return;
    if (!key.field.is_essential && key.field.required_for == 0 && key.type != ValueType::tables) paths.push_back(path);
  });
  return paths;
}

Node without(Node flat, std::vector<NodePath> paths) {
  NamedEntities gone;
  std::ranges::sort(paths, std::greater<>());
  for (const NodePath& path : paths) {
    Node& parent = mutable_node_at(flat, {path.begin(), std::prev(path.end())});
    const Node removed = std::move(mutable_node_at(flat, path));
    parent.items.erase(parent.items.begin() + static_cast<std::ptrdiff_t>(path.back()));
    add_entities(removed, gone);
    if (Node* rows = flat.find("inputs"); rows != nullptr && &parent == flat.find("input")) {
      for (Node& row : rows->items) row.erase(removed.key);
      drop_empty_rows(*rows);
    }
  }
  remove_dependents(flat, std::move(gone));
  return flat;
}

Node rounded(Node flat, const NodePath& path, int places) {
  round_numbers(mutable_node_at(flat, path), places);
  return flat;
}

void set_log(Node& flat, const InputLog& log, const Inputs& inputs) {
  // Against a first row of the starting values, only real changes are written.
  InputLog changes{{.values = inputs.starting_values()}};
  changes.insert(changes.end(), log.begin(), log.end());
  Node& rows = flat.set("inputs", log_rows(changes, inputs));
  rows.items.erase(rows.items.begin());
  drop_empty_rows(rows);
}

ScenePtr load_flat(const Node& flat, const Strings& overrides) {
  return load_scene({.files = {{"shrunk.toml", compact_scene_toml(flat)}}, .overrides = overrides}, {});
}

}  // namespace restep
