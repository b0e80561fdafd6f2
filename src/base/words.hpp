#pragma once

#include <algorithm>
#include <optional>

#include "base/text.hpp"

namespace restep {

// An enum that users spell declares `constexpr std::string_view spelling(E)`: its words in order, between spaces.
template <class Enum>
const Strings& words() {
  static const Strings list = split(spelling(Enum{}), ' ');
  return list;
}

template <class Enum>
const std::string& word(Enum value) {
  return words<Enum>()[static_cast<std::size_t>(value)];
}

// In any case, trimmed.
template <class Enum>
std::optional<Enum> from_word(std::string_view text) {
  const Strings& list = words<Enum>();
  const auto found = std::ranges::find(list, lower(trim(text)));
  if (found == list.end()) return std::nullopt;
  return static_cast<Enum>(found - list.begin());
}

// A set of an enum's values.
template <class... Enum>
constexpr unsigned bits(Enum... values) {
  return (0U | ... | (1U << static_cast<unsigned>(values)));
}
template <class Enum>
constexpr bool has(unsigned set, Enum value) {
  return (set & bits(value)) != 0;
}

}  // namespace restep
