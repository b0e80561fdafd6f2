#include "importers/scene_writer.hpp"

#include "base/toml.hpp"

namespace restep {

namespace {

constexpr std::size_t line_width = 120;

bool is_table_list(const Node& node) { return node.is_list() && !node.items.empty() && node.items[0].is_table(); }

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

void write_toml_table(const Node& table, const std::string& prefix, std::string& text) {
  if (const Node* name = table.find("name")) text += assignment(*name);
  for (const Node& item : table.items) {
    if (item.key != "name" && !item.is_table() && !is_table_list(item)) text += assignment(item);
  }
  for (const Node& item : table.items) {
    const std::string path = prefix + toml_key(item.key);
    if (item.is_table() && !item.items.empty()) {
      text += "\n[" + path + "]\n";
      write_toml_table(item, path + ".", text);
    }
    if (!is_table_list(item)) continue;
    for (const Node& entry : item.items) {
      text += "\n[[" + path + "]]\n";
      write_toml_table(entry, path + ".", text);
    }
  }
}

}  // namespace

std::string scene_toml(const Node& document) {
  std::string text;
  write_toml_table(document, "", text);
  return text;
}

}  // namespace restep
