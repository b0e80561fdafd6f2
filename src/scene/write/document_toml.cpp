#include <algorithm>
#include <string>

#include "base/toml.hpp"
#include "scene/load/document.hpp"

namespace restep {

namespace {

constexpr std::size_t line_width = 120;

bool holds_tables(const Node& node) {
  return node.is_list() && !node.items.empty() && std::ranges::all_of(node.items, &Node::is_table);
}

std::string assignment(const Node& value) {
  const std::string start = toml_key(value.key) + " = ";
  const std::string whole = start + toml_value(value);
  if (whole.size() <= line_width || !value.is_list()) return whole + "\n";
  std::string text = start + "[";
  std::size_t column = line_width;
  for (const Node& item : value.items) {
    const std::string next = " " + toml_value(item) + ",";
    if (column + next.size() > line_width) {
      text += "\n ";
      column = 1;
    }
    text += next;
    column += next.size();
  }
  return text + "\n]\n";
}

void write_toml_table(const Node& table, const std::string& prefix, bool is_entity, std::string& text) {
  // A short table within an entity, such as an action's `values`, stays on one line.
  const auto is_inline = [&](const Node& item) {
    return item.is_table() ? is_entity && assignment(item).size() <= line_width : !holds_tables(item);
  };
  // An entity's name comes first. In [params] and [probes], the order of the keys matters.
  const Node* name = is_entity ? table.find("name") : nullptr;
  if (name != nullptr) text += assignment(*name);
  for (const Node& item : table.items) {
    if (&item != name && is_inline(item)) text += assignment(item);
  }
  for (const Node& item : table.items) {
    if (is_inline(item)) continue;
    const std::string path = prefix + toml_key(item.key);
    // An empty [material.NAME] still defines its name.
    if (item.is_table() && (!item.items.empty() || !prefix.empty())) {
      // [input.NAME] needs no [input] above it.
      if (item.items.empty() || !std::ranges::all_of(item.items, &Node::is_table)) text += "\n[" + path + "]\n";
      write_toml_table(item, path + ".", false, text);
    }
    if (!holds_tables(item)) continue;
    for (const Node& entry : item.items) {
      text += "\n[[" + path + "]]\n";
      write_toml_table(entry, path + ".", true, text);
    }
  }
}

}  // namespace

std::string scene_toml(const Node& root) {
  std::string text;
  write_toml_table(root, "", false, text);
  return text;
}

std::string compact_scene_toml(const Node& root) {
  std::string settings;
  std::string lists;
  for (const Node& item : root.items) {
    if (holds_tables(item)) {
      lists += "\n" + toml_key(item.key) + " = [\n";
      for (const Node& entry : item.items) lists += "  " + toml_value(entry) + ",\n";
      lists += "]\n";
    } else if (item.is_table()) {
      for (const Node& entry : item.items)
        settings += toml_key(item.key) + "." + toml_key(entry.key) + " = " + toml_value(entry) + "\n";
    } else if (!item.is_list() || !item.items.empty()) {
      settings += assignment(item);
    }
  }
  return settings + lists;
}

}  // namespace restep
