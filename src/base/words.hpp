#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace restep {

// Whether the enum has a name for this value. Compilers print any other value as a cast, "(Enum)7".
template <auto Value>
consteval bool is_enumerator() {
  const std::string_view signature = __PRETTY_FUNCTION__;
  return signature[signature.find_last_not_of("0123456789]")] != ')';
}

// An enum that users spell declares `constexpr std::string_view spelling(E)`: its words in order, between spaces.
// Stored files hold an enum's numbers, so a new value goes at the end.
template <class Enum>
const Strings& words() {
  constexpr auto last = std::ranges::count(spelling(Enum{}), ' ');
  static_assert(is_enumerator<static_cast<Enum>(last)>() && !is_enumerator<static_cast<Enum>(last + 1)>(),
                "spelling() needs one word for each value of the enum");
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
