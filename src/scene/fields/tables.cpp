#include "scene/fields/tables.hpp"

#include <algorithm>
#include <map>

namespace restep {

Parts parts_of(Blanks& blanks) {
  Parts parts = std::apply([](auto&... blank) { return Parts{part_of(blank)...}; }, blanks);
  parts.push_back(naming_of(std::get<Collider>(blanks)));
  parts.push_back(counts_of(std::get<Expectation>(blanks)));
  return parts;
}

const Parts& all_parts() {
  static Blanks blanks;
  static const Parts parts = parts_of(blanks);
  return parts;
}

bool has_key(const Part& part, std::string_view key) {
  return std::ranges::find(*part.fields, key, &Field::key) != part.fields->end();
}

unsigned effects_of(std::span<const Node* const> entries, const Parts& parts) {
  unsigned effects = 0;
  for (const Part& part : parts) {
    for (const Field& row : *part.fields) {
      if (row.effects != 0 && std::ranges::find(entries, row.key, &Node::key) != entries.end()) effects |= row.effects;
    }
  }
  return effects;
}

const Strings& rivals_of(const std::string& key) {
  static const auto index = [] {
    std::map<std::string, Strings> rivals{{"", {}}};
    for (const Part& part : all_parts()) {
      for (const Field& row : *part.fields) {
        if (*row.rivals == '\0') continue;
        for (const std::string& rival : split(row.rivals, ' ')) {
          rivals[std::string(row.key)].push_back(rival);
          rivals[rival].emplace_back(row.key);
        }
      }
    }
    return rivals;
  }();
  return index.at(index.contains(key) ? key : "");
}

bool is_shape_key(std::string_view key) {
  static Shape any;
  return has_key(part_of(any), key);
}

bool is_surface_key(std::string_view key) {
  static Collider any;
  return !key.starts_with("offset") && (has_key(part_of(any), key) || has_key(part_of(any.own), key));
}

}  // namespace restep
