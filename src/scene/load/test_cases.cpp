#include "scene/load/test_cases.hpp"

#include <algorithm>
#include <set>

#include "base/io/files.hpp"
#include "base/limits.hpp"
#include "base/toml.hpp"
#include "scene/load/combinations.hpp"

namespace restep {

namespace {

struct VariedKey {
  std::string key;
  const Node* values;
};

// TOML reads `params.hertz = [1, 2]` as a table within a table, and `"params.hertz"` as one key. Both mean the same.
void add_varied_keys(const Node& table, const std::string& prefix, std::vector<VariedKey>& keys) {
  for (const Node& entry : table.items) {
    if (entry.is_table()) {
      add_varied_keys(entry, prefix + entry.key + ".", keys);
    } else {
      keys.push_back({.key = prefix + entry.key, .values = &entry});
    }
  }
}

std::vector<VariedKey> varied_keys(const Node& vary) {
  std::vector<VariedKey> keys;
  if (vary.is_table()) add_varied_keys(vary, "", keys);
  if (keys.empty())
    refuse(vary.at, "`vary` takes keys of --set and their values, as in `{{ \"params.hertz\" = [3, 4] }}`");
  std::set<std::string> seen_keys;
  std::size_t cases = 1;
  for (const auto& [key, values] : keys) {
    if (!seen_keys.insert(key).second) refuse(values->key_at, "`{}` is varied twice", key);
    if (key == "test" || key.starts_with("test.")) refuse(values->key_at, "the keys of [test] can't be varied");
    if (!values->is_list() || values->items.empty())
      refuse(values->at, "`{}` needs a list of values to try, as in [1, 2]", key);
    std::set<std::string> seen_values;
    for (const Node& value : values->items) {
      if (!seen_values.insert(toml_value(value)).second) refuse(value.at, "`{}` has this value twice", key);
    }
    cases *= values->items.size();
    if (cases > limit::cases) refuse(values->at, "these values make more than the limit of {} cases", limit::cases);
  }
  return keys;
}

}  // namespace

void check_vary(const Node& vary) { varied_keys(vary); }

std::vector<Strings> cases_of(const Node& vary) {
  std::vector<Variation> variations;
  for (const auto& [key, values] : varied_keys(vary)) {
    Variation& variation = variations.emplace_back(Variation{.key = key});
    for (const Node& value : values->items) variation.values.push_back(toml_value(value));
  }
  std::vector<Strings> cases = combinations_of(variations);
  for (Strings& settings : cases) std::ranges::sort(settings);
  return cases;
}

std::vector<Strings> cases_in_file(const std::string& path) {
  const SourceFile file = read_text_file(path);
  // A suite reads every scene here before it starts, so one that can't have the key isn't parsed.
  if (file.text.find("vary") == std::string::npos && file.text.find('\\') == std::string::npos) return {};
  const Node root = parse_toml(file);
  const Node& vary = root["test"]["vary"];
  return vary.is_null() ? std::vector<Strings>() : cases_of(vary);
}

}  // namespace restep
