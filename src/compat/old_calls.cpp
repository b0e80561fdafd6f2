#include "compat/old_calls.hpp"

#include <string_view>

#include "base/text.hpp"

namespace restep {

std::vector<std::pair<std::string, std::string>> split_old_call(std::string& text) {
  constexpr std::string_view with = " with ";
  constexpr std::string_view equals = " = ";
  const std::size_t place = text.find(with);
  if (place == std::string::npos) return {};
  std::vector<std::pair<std::string, std::string>> arguments;
  for (const std::string& argument : split(replace_all(text.substr(place + with.size()), "; ", "\n"), '\n')) {
    if (const std::size_t middle = argument.find(equals); middle != std::string::npos)
      arguments.emplace_back(argument.substr(0, middle), argument.substr(middle + equals.size()));
  }
  text.resize(place);
  return arguments;
}

}  // namespace restep
