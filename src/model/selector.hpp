#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace restep {

constexpr bool is_glob(std::string_view pattern) { return pattern.find_first_of("*?") != std::string_view::npos; }

// What every match starts with: "crate_" for "crate_*".
constexpr std::string_view literal_start(std::string_view glob) { return glob.substr(0, glob.find_first_of("*?")); }

// A pattern is a name, a glob ("crate_*") or a tag ("#enemy").
inline bool pattern_matches(std::string_view pattern, std::string_view name, const Strings& tags) {
  if (pattern == name) return true;
  if (pattern.starts_with('#'))
    return std::ranges::any_of(tags, [&](const std::string& tag) { return glob_matches(pattern.substr(1), tag); });
  return glob_matches(pattern, name);
}

inline bool any_matches(const Strings& patterns, std::string_view name, const Strings& tags) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return pattern_matches(pattern, name, tags); });
}

}  // namespace restep
