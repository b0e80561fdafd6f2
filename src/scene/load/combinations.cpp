#include "scene/load/combinations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include "base/limits.hpp"
#include "scene/load/overrides.hpp"

namespace restep {

namespace {

// Commas within quotes or brackets belong to a value: [0, -9.81], "max(a, b)".
Strings split_values(std::string_view text) {
  Strings values(1);
  char quote = 0;
  int depth = 0;
  for (const char c : text) {
    if (quote != 0 ? c == quote : c == '"' || c == '\'') quote = quote != 0 ? '\0' : c;
    if (quote == 0 && (c == '[' || c == '(' || c == '{')) ++depth;
    if (quote == 0 && (c == ']' || c == ')' || c == '}')) --depth;
    if (c == ',' && quote == 0 && depth == 0) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  return values;
}

Strings values_in_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  const Strings rest = split(text.substr(dots + 2), ':');
  const auto number = [](std::string_view part) { return parse_number(trim(part)).value_or(NAN); };
  const double low = number(text.substr(0, dots));
  const double high = number(rest.front());
  const double step = rest.size() == 1 ? 1 : number(rest.back());
  if (rest.size() > 2 || !std::isfinite(low + high + step) || low > high || step <= 0 || rest.front().starts_with('.'))
    refuse("a range is LOW..HIGH or LOW..HIGH:STEP, rising, as in 1..8 or 0.1..0.5:0.1; not `{}`", text);
  const double steps = std::floor((high - low) / step + 1e-9);
  if (steps >= limit::cases) refuse("`{}` has more than the limit of {} values", text, limit::cases);
  if (steps == 0 && low < high && rest.size() == 1) refuse("`{0}` needs a step below 1, as in {0}:0.1", text);
  Strings values;
  for (int i = 0; i <= steps; ++i) {
    // Rounded, so that 0.1 + 2 * 0.1 is 0.3, and -0.3 + 3 * 0.1 is 0.
    const double value = low + i * step;
    values.push_back(fmt::format("{:.12g}", std::abs(value) < 1e-9 * step ? 0 : value));
  }
  return values;
}

Strings values_of(const std::string& key, const std::string& list) {
  Strings values;
  for (const std::string& part : split_values(list)) {
    const std::string_view text = trim(part);
    if (text.empty()) refuse("--vary {} has an empty value; write {}=1,2,4", key, key);
    const bool is_range = text.find("..") != std::string::npos && text.find_first_of("\"'") == std::string::npos;
    for (std::string& value : is_range ? values_in_range(text) : Strings{std::string(text)}) {
      if (std::ranges::count(values, value) != 0) refuse("--vary {} has the value {} twice", key, value);
      values.push_back(std::move(value));
    }
  }
  return values;
}

}  // namespace

std::vector<Variation> parse_variations(const Strings& texts) {
  std::vector<Variation> variations;
  std::size_t count = 1;
  for (const std::string& text : texts) {
    const auto [key, list] = split_setting(text, "--vary");
    if (std::ranges::count(variations, key, &Variation::key) != 0)
      refuse("`{}` is varied twice; give all its values in one --vary", key);
    count *= variations.emplace_back(Variation{.key = key, .values = values_of(key, list)}).values.size();
    if (count > limit::cases) refuse("these values make more than the limit of {} combinations", limit::cases);
  }
  return variations;
}

std::vector<Strings> combinations_of(const std::vector<Variation>& variations) {
  std::vector<Strings> combinations(1);
  for (const auto& [key, values] : variations) {
    for (const Strings& start : std::exchange(combinations, {})) {
      for (const std::string& value : values) combinations.emplace_back(start).push_back(key + "=" + value);
    }
  }
  return combinations;
}

}  // namespace restep
