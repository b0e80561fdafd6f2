#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace restep {

inline bool is_automatic_name(std::string_view name) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  return digits < name.size() &&
         std::ranges::count(Strings{"body_", "collider_", "joint_"}, name.substr(0, digits)) != 0;
}

// For a program's body. A character that means something in a selector becomes "_", and a reserved name gains one.
inline std::string usable_body_name(std::string name) {
  constexpr std::string_view special = "{}*?#$";
  std::ranges::replace_if(
      name, [&](char c) { return is_control(c) || special.find(c) != std::string_view::npos; }, '_');
  const bool is_reserved =
      is_automatic_name(name + "_0") || is_automatic_name(name) || name == "world" || name == "event" || name == "it";
  return is_reserved ? name + "_" : name;
}

}  // namespace restep
