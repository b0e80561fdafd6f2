#include "importers/names.hpp"

#include <algorithm>
#include <cstdint>
#include <map>

#include "base/hash.hpp"

namespace restep {

Strings LevelNames::grant(const std::vector<NameRequest>& requests) {
  Strings names;
  std::map<std::string, int> requested;
  for (const NameRequest& request : requests) ++requested[names.emplace_back(literal_name(request.name))];

  std::vector<std::size_t> waiting;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty() || requested[names[i]] > 1 || !used_.insert(names[i]).second) waiting.push_back(i);
  }
  std::map<std::string, int> twins;
  for (const std::size_t i : waiting) {
    const std::string marked = (names[i].empty() ? literal_name(requests[i].kind) : names[i]) + "_" + requests[i].mark;
    do {
      const int count = ++twins[marked];
      names[i] = count == 1 ? marked : marked + "_" + std::to_string(count);
    } while (!used_.insert(names[i]).second);
  }
  return names;
}

std::string mark_of(std::string_view content) {
  constexpr std::string_view digits = "0123456789abcdefghijklmnopqrstuvwxyz";
  std::string mark;
  for (std::uint64_t rest = hash_text(content); mark.size() < 6; rest /= digits.size())
    mark += digits[rest % digits.size()];
  return mark;
}

std::string literal_name(std::string_view text) {
  std::string name(trim(text));
  std::ranges::replace_if(name, [](char c) { return is_control(c) || c == '*' || c == '?'; }, '_');
  if (name.starts_with('#') || name.starts_with('$')) name[0] = '_';
  return replace_all(replace_all(name, "{", "{{"), "}", "}}");
}

}  // namespace restep
