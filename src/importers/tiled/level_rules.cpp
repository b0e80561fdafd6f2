#include "importers/tiled/level_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace restep {

namespace {

std::span<const Node> one_or_many(const Node& value) {
  if (value.is_list() && value.items.empty()) refuse(value.at, "`{}` is empty, so it matches nothing", value.key);
  return value.is_list() ? std::span(value.items) : std::span(&value, value.is_null() ? 0 : 1);
}

std::string rule_text(const Node& value) {
  if (!value.is_null() && (!value.is_text() || value.text.empty()))
    refuse(value.at, "a rule needs a name in quotes here, not {}", shown(value));
  return value.text;
}

Vec slope_heights(const Node& rule) {
  const Node& heights = rule["heights"];
  const auto is_share = [](const Node& item) { return item.is_number() && item.number >= 0 && item.number <= 1; };
  if (!heights.is_list() || heights.items.size() != 2 || !std::ranges::all_of(heights.items, is_share) ||
      heights.items[0].number + heights.items[1].number == 0) {
    refuse(heights.is_null() ? rule.at : heights.at,
           "a slope needs `heights`: its left and right ends, from 0 to 1 of a tile; [0, 1] rises to the right");
  }
  return {heights.items[0].number, heights.items[1].number};
}

LevelRule read_rule(const Node& source) {
  static const Strings keys = split("class tile value tileset layer is heights", ' ');
  static const Strings meanings = split("solid not_solid one_way sensor slope", ' ');
  if (!source.is_table()) refuse(source.at, R"(a rule is a table, as in {{ class = "plank", is = "one_way" }})");
  for (const Node& entry : source.items) {
    if (std::ranges::count(keys, entry.key) == 0)
      refuse(entry.key_at, "`{}` isn't a key of a rule; it has {}{}", entry.key, join(keys, ", "),
             did_you_mean(entry.key, keys));
  }
  if (std::ranges::count_if(split("class tile value", ' '), [&](const auto& key) { return source.find(key); }) != 1)
    refuse(source.at, "a rule needs exactly one of `class`, `tile` and `value`, to say what it is about");
  const std::string meaning = source["is"].text;
  if (std::ranges::count(meanings, meaning) == 0) {
    refuse(source["is"].is_null() ? source.at : source["is"].at, "a rule needs `is`, which is one of {}{}",
           join(meanings, ", "), did_you_mean(meaning, meanings));
  }
  LevelRule rule{.source = &source, .tileset = rule_text(source["tileset"]), .layer = rule_text(source["layer"])};
  for (const Node& item : one_or_many(source["class"])) rule.classes.push_back(rule_text(item));
  for (const Node& item : one_or_many(source[source.find("tile") != nullptr ? "tile" : "value"]))
    rule.ids.insert(whole_in(item, 0, gid_bit::tile));
  rule.properties = Node::table(
      {{"collidable", meaning != "not_solid"}, {"one_way", meaning == "one_way"}, {"sensor", meaning == "sensor"}});
  if (meaning == "slope" || !source["heights"].is_null()) rule.heights = slope_heights(source);
  if (rule.heights && meaning != "slope" && meaning != "one_way")
    refuse(source["heights"].key_at, "`heights` is for a slope, or a one-way slope");
  return rule;
}

}  // namespace

Points LevelRule::slope_in(Vec size) const {
  if (!heights) return {};
  Points corners{size, {0, size.y}};
  if (heights->x > 0) corners.push_back({0, size.y * (1 - heights->x)});
  if (heights->y > 0) corners.push_back({size.x, size.y * (1 - heights->y)});
  return corners;
}

LevelRules::LevelRules(const Node& rules) {
  constexpr std::size_t most = 1000;  // Each object is tried against each rule.
  if (!rules.is_null() && !rules.is_list())
    refuse(rules.at, R"(`rules` is a list, as in [{{ class = "plank", is = "one_way" }}])");
  if (rules.items.size() > most) refuse(rules.at, "a level may have at most {} rules", most);
  for (const Node& source : rules.items) rules_.push_back(read_rule(source));
}

const LevelRule* LevelRules::find(const Strings& layer_path, const std::string& class_name, const Tile* tile,
                                  std::int64_t id) {
  if (!rules_.empty() && !class_name.empty()) classes_seen_.insert(class_name);
  const LevelRule* last = nullptr;
  for (LevelRule& rule : rules_) {
    if (!rule.layer.empty() && std::ranges::count(layer_path, rule.layer) == 0) continue;
    if (!rule.tileset.empty() && (tile == nullptr || tile->set->name != rule.tileset)) continue;
    const bool by_id = tile != nullptr && rule.ids.contains(id);
    if (!by_id && std::ranges::count(rule.classes, class_name) == 0) continue;
    if (by_id && rule.matched_set != nullptr && rule.matched_set->name != tile->set->name) {
      refuse(rule.source->at, "this rule matches in both `{}` and `{}`; say which with `tileset` or `layer`",
             rule.matched_set->name, tile->set->name);
    }
    if (by_id) rule.matched_set = tile->set;
    rule.is_used = true;
    last = &rule;
  }
  return last;
}

const Tile& LevelRules::apply(const LevelRule& rule, const Tile& tile) {
  Tile& changed = tiles_.emplace_back(tile);
  changed.properties = tile.properties.with(TiledProperties::listed_in(rule.properties));
  if (!rule.heights) return changed;
  Node& shape = shapes_.emplace_back(table_at(rule.source->at));
  for (const Vec corner : rule.slope_in(tile.size))
    append(shape, "polygon", Node::table({{"x", corner.x}, {"y", corner.y}}));
  changed.shapes = {&shape, 1};
  return changed;
}

void LevelRules::refuse_unused() const {
  for (const LevelRule& rule : rules_) {
    if (rule.is_used) continue;
    refuse(rule.source->at, "this rule matches no tile or object in the layers that are read{}",
           rule.classes.empty() ? "" : did_you_mean(rule.classes[0], {classes_seen_.begin(), classes_seen_.end()}));
  }
}

}  // namespace restep
