#include "base/toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/json.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace restep {

namespace {

// The offset of the last character of the string that starts at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string triple(3, quote);
  const bool multiline = text.substr(start).starts_with(triple);
  for (std::size_t i = start + (multiline ? 3 : 1); i < text.size(); ++i) {
    if (text[i] == '\\' && quote == '"') {
      ++i;
    } else if (multiline ? text.substr(i).starts_with(triple) : text[i] == quote || text[i] == '\n') {
      return multiline ? std::min(text.find_first_not_of(quote, i), text.size()) - 1 : i;
    }
  }
  return text.size();
}

// toml++ recurses on nesting, and overflows the stack before it would complain.
void check_nesting(const SourceFile& file) {
  const std::string_view text = file.text;
  int brackets = 0;
  int dots = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    switch (text[i]) {
      case '"':
      case '\'': i = end_of_string(text, i); break;
      case '#': i = std::min(text.find('\n', i), text.size()) - 1; break;
      case '[':
      case '{': ++brackets; break;
      case ']':
      case '}': brackets = std::max(0, brackets - 1); break;
      case '.': ++dots; break;
      case '\n':
      case ',':
      case '=': dots = 0; break;
      default: break;
    }
    if (brackets + dots > limit::key_depth)
      refuse(location_of_offset(file, i), "keys are nested more than {} deep", limit::key_depth);
  }
}

Location place_of(const toml::source_region& region, const SourceFile& file) {
  return {.file = &file, .line = static_cast<int>(region.begin.line), .column = static_cast<int>(region.begin.column)};
}

Node convert(const toml::node& source, const SourceFile& file, int depth) {
  const Location at = place_of(source.source(), file);
  if (depth > limit::key_depth) refuse(at, "keys are nested more than {} deep", limit::key_depth);
  Node node;
  if (const auto* table = source.as_table()) {
    node = Node::table();
    node.items.reserve(table->size());
    for (const auto& [key, value] : *table) {
      Node& item = node.items.emplace_back(convert(value, file, depth + 1));
      item.key = key.str();
      item.key_at = place_of(key.source(), file);
    }
    std::ranges::sort(node.items, {}, [](const Node& item) { return std::pair(item.key_at.line, item.key_at.column); });
  } else if (const auto* array = source.as_array()) {
    node = Node::list();
    node.items.reserve(array->size());
    for (const toml::node& value : *array) node.items.push_back(convert(value, file, depth + 1));
  } else if (const auto* text = source.as_string()) {
    node = text->get();
  } else if (const auto* whole = source.as_integer()) {
    node = whole->get();
  } else if (const auto* real = source.as_floating_point()) {
    node = real->get();
  } else if (const auto* flag = source.as_boolean()) {
    node = flag->get();
  } else {
    refuse(at, "no key takes a date or a time of day; put text in quotes");
  }
  node.at = node.key_at = at;
  return node;
}

}  // namespace

Node parse_toml(const SourceFile& file) {
  check_nesting(file);
  try {
    return convert(toml::parse(file.text), file, 0);
  } catch (const toml::parse_error& error) {
    const Location at = place_of(error.source(), file);
    const std::string line = error_at(at, {}).excerpt;
    if (line.starts_with("<<<<<<<")) refuse(at, "this is a Git conflict marker; finish the merge");
    const char* hint = line.find("\u00a0") != std::string::npos ? "; this line has a no-break space" : "";
    if (line.find("\u201c") != std::string::npos || line.find("\u2018") != std::string::npos)
      hint = "; use straight quotes";
    refuse(at, "this isn't valid TOML: {}{}", replace_all(error.description(), "Error while parsing", "in this"), hint);
  }
}

std::string toml_key(std::string_view key) {
  constexpr std::string_view bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  return !key.empty() && key.find_first_not_of(bare) == std::string_view::npos ? std::string(key)
                                                                               : toml_value(std::string(key));
}

std::string toml_value(const Node& node) {
  if (node.is_number()) return node.number == 0 && std::signbit(node.number) ? "-0.0" : shortest(node.number);
  // JSON's strings and words are TOML's too, but for DEL.
  if (!node.is_list() && !node.is_table()) return replace_all(to_json(node, false), "\x7f", "\\u007f");
  Strings parts;
  for (const Node& item : node.items)
    parts.push_back((node.is_table() ? toml_key(item.key) + " = " : "") + toml_value(item));
  return node.is_table() ? fmt::format("{{ {} }}", join(parts, ", ")) : fmt::format("[{}]", join(parts, ", "));
}

}  // namespace restep
