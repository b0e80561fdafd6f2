#include "importers/tiled/level_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/limits.hpp"
#include "scene/describe/catalog.hpp"

namespace restep {

namespace {

std::span<const Node> subjects_in(const Node& value) {
  if (value.is_list() && value.items.empty()) refuse(value.at, "`{}` is empty, so it matches nothing", value.key);
  return value.one_or_many();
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
  static const Strings meanings = split("solid not_solid one_way sensor slope", ' ');
  if (!source.is_table()) refuse(source.at, R"(a rule is a table, as in {{ class = "plank", is = "one_way" }})");
  refuse_other_keys(source, key_group("rules"), "a rule");
  const auto subjects =
      std::ranges::count_if(split("class tile value", ' '), [&](const auto& key) { return source.find(key); });
  if (subjects > 1 || (subjects == 0 && source["layer"].is_null()))
    refuse(source.at,
           "a rule needs exactly one of `class`, `tile` and `value`, or only a `layer`, to say what it is about");
  const std::string meaning = source["is"].text;
  if (std::ranges::count(meanings, meaning) == 0) {
    refuse(source["is"].is_null() ? source.at : source["is"].at, "a rule needs `is`, which is one of {}{}",
           join(meanings, ", "), did_you_mean(meaning, meanings));
  }
  LevelRule rule{.source = &source, .tileset = rule_text(source["tileset"]), .layer = rule_text(source["layer"])};
  for (const Node& item : subjects_in(source["class"])) rule.classes[rule_text(item)].source = &item;
  for (const Node& item : subjects_in(source[source.find("tile") != nullptr ? "tile" : "value"]))
    rule.ids[whole_in(item, 0, gid_bit::tile)].source = &item;
  rule.properties = Node::table(
      {{"collidable", meaning != "not_solid"}, {"one_way", meaning == "one_way"}, {"sensor", meaning == "sensor"}});
  if (meaning == "slope" || !source["heights"].is_null()) rule.heights = slope_heights(source);
  if (rule.heights && meaning != "slope" && meaning != "one_way")
    refuse(source["heights"].key_at, "`heights` is for a slope, or a one-way slope");
  return rule;
}

// These two note which of the rule's subjects were found.
bool match_classes(LevelRule& rule, const Strings& classes) {
  bool matches = false;
  for (const std::string& name : classes) {
    if (rule.classes.contains(name)) matches = rule.classes[name].is_used = true;
  }
  return matches;
}

bool match_id(LevelRule& rule, const Tile& tile, std::int64_t id) {
  if (!rule.ids.contains(id) || (!tile.set->id_key.empty() && rule.source->find(tile.set->id_key) == nullptr))
    return false;
  if (rule.matched_set != nullptr && rule.matched_set->name != tile.set->name) {
    refuse(rule.source->at, "this rule matches in both `{}` and `{}`; say which with `tileset` or `layer`",
           rule.matched_set->name, tile.set->name);
  }
  rule.matched_set = tile.set;
  rule.ids[id].is_used = true;
  return true;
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

const LevelRule* LevelRules::find(const Strings& layer_path, bool needs_layer, const std::string& class_name,
                                  const Tile* tile, std::int64_t id) {
  if (rules_.empty()) return nullptr;
  Strings classes = tile != nullptr ? tile->tags : Strings();
  classes.push_back(class_name);
  if (!needs_layer) classes_seen_.insert(classes.begin(), classes.end());
  layers_seen_.insert(layer_path.begin(), layer_path.end());
  const LevelRule* last = nullptr;
  for (LevelRule& rule : rules_) {
    if (rule.layer.empty() ? needs_layer : std::ranges::count(layer_path, rule.layer) == 0) continue;
    if (!rule.tileset.empty() && (tile == nullptr || tile->set->name != rule.tileset)) continue;
    if (!rule.takes_whole_layer() && !match_classes(rule, classes) && !(tile != nullptr && match_id(rule, *tile, id)))
      continue;
    rule.is_used = true;
    last = &rule;
  }
  return last;
}

const Tile& LevelRules::apply(const LevelRule& rule, const Tile& tile) {
  Tile& changed = tiles_.emplace_back(tile);
  changed.properties = tile.properties.with(TiledProperties::listed_in(rule.properties));
  for (const std::string& tag : tile.tags) {
    if (rule.classes.contains(tag)) changed.class_name = tag;
  }
  if (!rule.heights) return changed;
  Node& shape = shapes_.emplace_back(table_at(rule.source->at));
  for (const Vec corner : rule.slope_in(tile.size))
    append(shape, "polygon", Node::table({{"x", corner.x}, {"y", corner.y}}));
  changed.shapes = {&shape, 1};
  return changed;
}

void LevelRules::refuse_unused() const {
  std::vector<Diagnostic> errors;
  const auto add = [&](const Node& source, const std::string& subject, const std::string& hint) {
    if (errors.size() == limit::diagnostics) return;
    errors.push_back(
        error_at(source.at, fmt::format("{} matches no tile or object in the layers that are read{}", subject, hint)));
  };
  for (const LevelRule& rule : rules_) {
    if (!rule.layer.empty() && !layers_seen_.contains(rule.layer)) {
      add((*rule.source)["layer"], fmt::format("the layer `{}`", rule.layer),
          did_you_mean(rule.layer, {layers_seen_.begin(), layers_seen_.end()}));
      continue;
    }
    if (!rule.is_used && rule.takes_whole_layer()) add(*rule.source, "this rule", "");
    for (const auto& [name, subject] : rule.classes) {
      if (subject.is_used) continue;
      const bool is_elsewhere = classes_seen_.contains(name);
      add(*subject.source, fmt::format("the class `{}`", name),
          is_elsewhere ? "; see the rule's `layer` or `tileset`"
                       : did_you_mean(name, {classes_seen_.begin(), classes_seen_.end()}));
    }
    for (const auto& [id, subject] : rule.ids) {
      if (!subject.is_used) add(*subject.source, fmt::format("the id {}", id), "");
    }
  }
  if (!errors.empty()) throw Error(Exit::bad_input, std::move(errors));
}

}  // namespace restep
