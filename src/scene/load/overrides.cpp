#include "scene/load/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/io/encoding.hpp"
#include "base/toml.hpp"
#include "model/selector.hpp"
#include "scene/fields/sections.hpp"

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

bool is_entity_table(const std::string& key) {
  const Section* section = find_section(key == "collider" ? "body" : key);
  return section != nullptr && section->is_list() && !section->is_written_out;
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
    if (path.size() >= 2 && is_entity_table(path[0])) {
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

Overrides::Overrides(const Strings& settings, std::deque<SourceFile>& files, std::deque<Node>& documents) {
  for (const std::string& setting : settings) {
    const auto [key, value] = split_setting(setting, "--set");
    const Location at{.file = &files.emplace_back(SourceFile{.path = "--set " + setting})};
    Strings path = split_outside_quotes(key, '.', false);
    if (path.size() == 5 && path[0] == "body" && path[2] == "collider") path.erase(path.begin(), path.begin() + 2);
    Node& values = documents.emplace_back(Node::table());
    values.set(path.back(), parse_setting_value(value));
    relocate(values, at);
    const bool names_entity = is_entity_table(path[0]);
    if (names_entity && path.size() != 3)
      refuse(at, "write {0}.NAME.KEY, as in body.ball.restitution=0.8; quote a name that has a dot", path[0]);
    // Files have been read by now. Templates are written out later.
    const Section* section = find_section(path[0]);
    const bool names_files = section != nullptr && section->is_written_out && !section->has_user_names();
    if (names_files || path.size() > 3 ||
        (names_entity && (path[2] == "name" || path[2] == "repeat" || path[2] == "template"))) {
      refuse(at, "--set can't change `{}`", key);
    }
    (names_entity ? entities_ : settings_).push_back({.path = std::move(path), .values = &values});
  }
}

void Overrides::patch(Node& root, bool checks_names) const {
  for (const Setting& setting : settings_) {
    const Node& value = setting.values->items[0];
    const std::string& top = setting.path[0];
    const bool has_user_names = find_section(top) != nullptr && find_section(top)->has_user_names();
    Node* node = &root;
    for (std::size_t i = 0; i < setting.path.size(); ++i) {
      const std::string& key = setting.path[i];
      if (!node->is_table()) refuse(value.at, "`{}` isn't a table", setting.path[i - 1]);
      if (i == 1 && checks_names && has_user_names && node->find(key) == nullptr) {
        Strings known;
        for (const Node& item : node->items) known.push_back(item.key);
        refuse(value.at, "the scene has no `{}.{}`{}", top, key, did_you_mean(key, known));
      }
      Node empty = Node::table();
      relocate(empty, value.at);
      if (i + 1 == setting.path.size()) {
        node->set(key, value);
      } else {
        node = node->find(key) != nullptr ? node->find(key) : &node->set(key, empty);
      }
    }
  }
}

std::vector<const Node*> Overrides::for_entity(std::string_view kind, const std::string& name, const Strings& tags) {
  std::vector<const Node*> found;
  for (Setting& setting : entities_) {
    if (setting.path[0] != kind || !pattern_matches(setting.path[1], name, tags)) continue;
    setting.used = true;
    found.push_back(setting.values);
  }
  return found;
}

void Overrides::refuse_unused(const Strings& names) const {
  for (const Setting& setting : entities_) {
    if (!setting.used)
      refuse(setting.values->at, "the scene has no {} `{}`{}", setting.path[0], setting.path[1],
             did_you_mean(setting.path[1], names));
  }
}

}  // namespace restep
