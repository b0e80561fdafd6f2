#include "scene/load/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/io/encoding.hpp"
#include "base/toml.hpp"
#include "model/selector.hpp"
#include "scene/fields/sections.hpp"
#include "scene/fields/table.hpp"

namespace restep {

namespace {

Strings split_outside_quotes(std::string_view text, char separator, bool keep_quotes) {
  Strings parts(1);
  char quote = 0;
  for (const char c : text) {
    const bool toggles = quote != 0 ? c == quote : c == '"' || c == '\'';
    if (toggles) quote = quote != 0 ? '\0' : c;
    if (c == separator && quote == 0) {
      parts.emplace_back();
    } else if (!toggles || keep_quotes) {
      parts.back() += c;
    }
  }
  return parts;
}

void relocate(Node& node, const Location& at) {
  node.at = node.key_at = at;
  for (Node& item : node.items) relocate(item, at);
}

// Takes "[1][0]" off the end of a key.
std::vector<std::size_t> take_indices(std::string& key, const Location& at) {
  std::vector<std::size_t> indices;
  while (key.ends_with(']') && key.find('[') != std::string::npos) {
    const std::size_t start = key.rfind('[');
    const std::string digits(trim(std::string_view(key).substr(start + 1, key.size() - start - 2)));
    if (digits.empty() || digits.size() > 9 || !std::ranges::all_of(digits, is_digit))
      refuse(at, "an index is a whole number from 0, not `{}`", digits);
    indices.insert(indices.begin(), std::stoul(digits));
    key.resize(start);
  }
  return indices;
}

// The table that holds a path's last key, made if need be.
Node& holder_of(Node& root, const Strings& path, const Location& at) {
  Node* node = &root;
  for (std::size_t i = 0; i + 1 < path.size(); ++i) {
    if (node->find(path[i]) == nullptr) relocate(node->set(path[i], Node::table()), at);
    node = node->find(path[i]);
    if (!node->is_table()) refuse(at, "`{}` isn't a table", path[i]);
  }
  return *node;
}

bool is_entity_table(const std::string& key) {
  const Section* section = find_section(key == "collider" ? "body" : key);
  return section != nullptr && section->is_list() && key != "level";
}

}  // namespace

std::pair<std::string, std::string> split_setting(const std::string& setting, const char* option) {
  const std::string key = split_outside_quotes(setting, '=', true).front();
  if (key.size() == setting.size() || trim(key).empty()) refuse("{} takes KEY=VALUE, not `{}`", option, setting);
  return {std::string(trim(key)), std::string(trim(setting.substr(key.size() + 1)))};
}

Node parse_setting_value(const std::string& text) {
  const SourceFile file{.text = "value = " + text};
  Node value = as_utf8(text);
  try {
    // After a `#` TOML would see a comment, where the user more likely meant a tag.
    const Node parsed = parse_toml(file);
    if (parsed.items.size() == 1 && (text.find('#') == std::string::npos || !parsed.items[0].is_number()))
      value = parsed.items[0];
  } catch (const Error&) {
    if (text.starts_with('[')) refuse("`{}` isn't a TOML list; write it as [1, 2] or [\"a\", \"b\"]", text);
  }
  relocate(value, {});
  return value;
}

std::optional<std::string> inputs_override(const Strings& settings) {
  std::optional<std::string> last;
  for (const std::string& setting : settings) {
    const auto [key, text] = split_setting(setting, "--set");
    if (key != "inputs") continue;
    const Node value = parse_setting_value(text);
    last = value.is_text() ? value.text : text;
  }
  return last;
}

std::string settings_as_toml(const Node& settings) {
  std::map<std::string, std::string> tables;  // By heading, so the top level's keys come first.
  std::string remarks;
  for (const Node& setting : settings.items) {
    Strings path = split_outside_quotes(setting.key, '.', false);
    const std::string line = fmt::format("{} = {}\n", toml_key(path.back()), toml_value(setting));
    path.pop_back();
    if (setting.key.ends_with(']')) {
      // One item of a list can't be written alone.
      remarks += fmt::format("# {} = {}\n", replace_all(setting.key, "\n", " "), toml_value(setting));
    } else if (path.size() >= 2 && is_entity_table(path[0])) {
      // An entity's table can't be opened again by its name.
      remarks += fmt::format("# In the {} {}: {}", toml_key(path[path.size() - 2]), toml_value(path.back()), line);
    } else {
      for (std::string& key : path) key = toml_key(key);
      tables[path.empty() ? "" : fmt::format("[{}]\n", join(path, "."))] += line;
    }
  }
  Strings parts;
  for (const auto& [heading, lines] : tables) parts.push_back(heading + lines);
  if (!remarks.empty()) parts.push_back(remarks);
  return join(parts, "\n");
}

Overrides::Overrides(const Strings& settings, std::deque<SourceFile>& files, std::deque<Node>& documents)
    : documents_(documents) {
  for (const std::string& setting : settings) {
    auto [key, value] = split_setting(setting, "--set");
    const Location at{.file = &files.emplace_back(SourceFile{.path = override_source(setting)})};
    std::vector<std::size_t> indices = take_indices(key, at);
    Strings path = split_outside_quotes(key, '.', false);
    if (path.size() == 5 && path[0] == "body" && path[2] == "collider") path.erase(path.begin(), path.begin() + 2);
    if (path.size() == 4 && path[0] == "instance" && path[2] == "params")
      path = {path[0], path[1], "params." + path[3]};
    Node& values = documents.emplace_back(Node::table());
    values.set(path.back(), parse_setting_value(value));
    relocate(values, at);
    const bool names_entity = is_entity_table(path[0]);
    if (names_entity && path.size() != 3)
      refuse(at, "write {0}.NAME.KEY, as in body.ball.restitution=0.8; quote a name that has a dot", path[0]);
    // Files have been read by now. Templates are written out later.
    const Section* section = find_section(path[0]);
    const bool names_files =
        section != nullptr && section->is_written_out && !section->has_user_names() && !names_entity;
    if (names_files || path.size() > 3 ||
        (names_entity && (path[2] == "name" || path[2] == "repeat" || path[2] == "template"))) {
      refuse(at, "--set can't change `{}`", key);
    }
    (names_entity ? entities_ : settings_)
        .push_back({.path = std::move(path), .indices = std::move(indices), .values = &values});
  }
}

// The key's new value. With indices, that is `old` with one item replaced.
Node Overrides::changed_value(const Setting& setting, const Node* old) {
  const Node& value = setting.values->items[0];
  if (setting.indices.empty()) return value;
  if (old == nullptr) refuse(value.at, "the scene doesn't give `{}` here, so set the whole list", value.key);
  Node changed = *old;
  Node* item = &changed;
  for (const std::size_t index : setting.indices) {
    if (!item->is_list()) refuse(value.at, "`{}` has no list here, so it takes no index", value.key);
    if (index >= item->items.size())
      refuse(value.at, "the index {} is beyond this list of {}; they count from 0", index, item->items.size());
    item = &item->items[index];
  }
  *item = value;
  return changed;
}

void Overrides::patch(Node& root, bool may_wait) {
  for (Setting& setting : settings_) {
    if (setting.used) continue;
    const Strings& path = setting.path;
    const Section* section = find_section(path[0]);
    if (section != nullptr && section->has_user_names() && path.size() > 1 && root[path[0]].find(path[1]) == nullptr) {
      if (may_wait) continue;
      Strings known;
      for (const Node& item : root[path[0]].items) known.push_back(item.key);
      refuse(setting.values->at, "the scene has no `{}.{}`{}", path[0], path[1], did_you_mean(path[1], known));
    }
    setting.used = true;
    Node& holder = holder_of(root, path, setting.values->at);
    holder.set(path.back(), changed_value(setting, holder.find(path.back())));
  }
}

void Overrides::copy_patched(const Node& patched, Node& root) const {
  for (const Setting& setting : settings_) {
    const Node* value = &patched;
    for (const std::string& key : setting.path) value = &(*value)[key];
    if (!value->is_null()) holder_of(root, setting.path, {}).set(setting.path.back(), *value);
  }
}

std::vector<const Node*> Overrides::apply(std::string_view kind, const std::string& name, const Strings& tags,
                                          Table& table) {
  std::vector<const Node*> applied;
  for (Setting& setting : entities_) {
    if (setting.path[0] != kind || !pattern_matches(setting.path[1], name, tags)) continue;
    setting.used = true;
    const Node* values = setting.values;
    if (!setting.indices.empty()) {
      documents_.push_back(*values);
      documents_.back().items[0] = changed_value(setting, table.find(setting.path.back()));
      values = &documents_.back();
    }
    table.overlay(*values);
    applied.push_back(values);
  }
  return applied;
}

void Overrides::refuse_unused(const Strings& names) const {
  for (const Setting& setting : entities_) {
    if (!setting.used)
      refuse(setting.values->at, "the scene has no {} `{}`{}", setting.path[0], setting.path[1],
             did_you_mean(setting.path[1], names));
  }
}

}  // namespace restep
