#include "scene/describe/reference_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/toml.hpp"
#include "scene/describe/catalog.hpp"
#include "scene/spec/properties.hpp"

namespace restep {

namespace {

constexpr const char* reference_preface = R"(# Scene reference

<!-- Made from the field tables in src/scene by `restep generate reference`. Edit those, not this page. -->

Every table and key of a scene. [Scenes](scenes.md) explains how they work together.

- Any **number** may be an expression in quotes. A **time** is whole frames, or seconds such as `"1.5s"`.
- **Words** are read in any case. **Texts** are one text, or a list of them.
- **Units**, defaults and ranges are given for a scene in metres, and scale with `world.units_per_meter`. Angles are radians.
- **Only for** names the shapes, types or verbs that have the key.
- **`set`** says whether the `set` action may change it during a run.
)";

std::string code_list(const Strings& names) { return names.empty() ? "" : "`" + join(names, "`, `") + "`"; }

std::string group_link(const KeyGroup& group) {
  return fmt::format("[{}](#{})", lower(group.title), replace_all(lower(group.title), " ", "-"));
}

std::string type_cell(const KeyGuide& key) {
  const auto link = [&] { return group_link(key_group(key.table)); };
  switch (key.type) {
    case ValueType::flag: return "boolean";
    case ValueType::number: return "number";
    case ValueType::whole: return "whole number";
    case ValueType::pair: return "two numbers";
    case ValueType::points: return "list of `[x, y]`";
    case ValueType::numbers: return "list of numbers";
    case ValueType::wholes: return "list of whole numbers";
    case ValueType::whole_or_wholes: return "whole number, or list of them";
    case ValueType::triangles: return "list of triples";
    case ValueType::text: return "text";
    case ValueType::texts: return "texts";
    case ValueType::word: return "word: " + code_list(key.words);
    case ValueType::time: return "time";
    case ValueType::times: return "time, or list of times";
    case ValueType::formula: return "expression";
    case ValueType::formula_or_named: return "expression, or table of them";
    case ValueType::counts: return "count, or list of up to three";
    case ValueType::layer_pairs: return "list of pairs of names";
    case ValueType::log: return "text, or list of tables";
    case ValueType::named_formulas: return "table of expressions";
    case ValueType::named_texts: return "table of texts";
    case ValueType::varied_keys: return "table of lists";
    case ValueType::named_params: return "table of expressions, or of lists of them";
    case ValueType::table: return key.table == set_values_table ? "table" : link() + " table";
    case ValueType::tables: return "list of " + link() + " tables";
    case ValueType::named_tables: return "named " + link() + " tables";
  }
  return {};
}

const char* unit_cell(Unit unit) {
  switch (unit) {
    case Unit::none: return "";
    case Unit::length: return "m";
    case Unit::speed: return "m/s";
    case Unit::acceleration: return "m/s²";
    case Unit::force: return "N";
    case Unit::impulse: return "N·s";
    case Unit::torque: return "N·m";
    case Unit::angular_impulse: return "N·m·s";
    case Unit::inertia: return "kg·m²";
  }
  return "";
}

std::string default_cell(const KeyGroup& group, const KeyGuide& key) {
  if (key.field.fallback != nullptr) return key.field.fallback;
  if (key.field.required_for == 0) return key.default_value.is_null() ? "" : code_list({toml_value(key.default_value)});
  const Strings exempt = variants_with(group, {.field = {.variants = key.field.variants & ~key.field.required_for}});
  return exempt.empty() ? "required" : "required, but for " + code_list(exempt);
}

std::string range_cell(Range range) {
  if (range.high < Range{}.high) return fmt::format("{:.10g} to {:.10g}", range.low, range.high);
  return range.low > Range{}.low ? fmt::format("{:.10g} or more", range.low) : "";
}

// The first row is the heading. A column with nothing under its heading is left out.
std::string markdown_grid(std::vector<Strings> rows) {
  for (std::size_t column = rows[0].size(); column-- > 0;) {
    if (std::any_of(rows.begin() + 1, rows.end(), [&](const Strings& row) { return !row[column].empty(); })) continue;
    for (Strings& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
  }
  rows.insert(rows.begin() + 1, Strings(rows[0].size(), "---"));
  std::string text;
  for (const Strings& row : rows) text += "| " + join(row, " | ") + " |\n";
  return text;
}

// Either the keys that people write, or those that restep does. Empty if there are none.
std::string key_table(const KeyGroup& group, bool machine_written) {
  std::vector<Strings> rows{{"Key", "Type", "Unit", "Default", "Range", "Only for", "`set`", "Meaning"}};
  for (const KeyGuide& key : group.keys) {
    if (key.field.is_machine_written != machine_written) continue;
    const char* live = key.field.is_immutable ? "no" : "yes";
    rows.push_back({fmt::format("`{}`", key.field.key), type_cell(key), unit_cell(key.field.unit),
                    default_cell(group, key), range_cell(key.field.range), code_list(variants_with(group, key)),
                    group.settable ? live : "", key.field.doc});
  }
  return rows.size() > 1 ? markdown_grid(rows) : "";
}

std::string group_section(const KeyGroup& group) {
  std::string doc = group.doc;
  Strings others;
  for (const KeyGroup* other : groups_of(group.name)) {
    if (other != &group) others.push_back(group_link(*other));
  }
  if (!others.empty()) doc += " It also takes the keys of: " + join(others, ", ") + ".";
  return fmt::format("\n## {}\n\n{}\n\n{}", group.title, doc, key_table(group, false));
}

std::string written_keys_section() {
  std::string text =
      "\n## Keys that `record` and `shrink` write\n\nA [playthrough](recording.md#make-a-playthrough-a-scene) uses "
      "these "
      "to repeat a game exactly, and a shrunken scene to keep its run. You may edit them, but needn't write them. "
      "`record` also writes the actions `pause` and `skip_block_solver`.\n";
  for (const KeyGroup& group : key_groups()) {
    if (const std::string table = key_table(group, true); !table.empty())
      text += fmt::format("\nOf {}:\n\n{}", group_link(group), table);
  }
  return text;
}

std::string properties_section() {
  std::vector<Strings> rows{{"Of", "Properties", "Meaning"}};
  for (const PropertyGuide& guide : property_guides()) {
    Strings kinds;
    for (std::size_t kind = 0; kind < words<Kind>().size(); ++kind) {
      if (has(guide.kinds, kind)) kinds.push_back(words<Kind>()[kind]);
    }
    rows.push_back({kinds.empty() ? "`world`" : join(kinds, ", "), code_list(split(guide.names, ' ')), guide.doc});
  }
  return "\n## Properties\n\nWhat an expression may read after a dot, as in `ball.y`. All are in the scene's "
         "units.\n\n" +
         markdown_grid(rows);
}

std::string events_section() {
  std::vector<Strings> rows{{"Type", "Sides", "Numbers"}};
  for (std::size_t i = 0; i < words<EventType>().size(); ++i) {
    const auto type = static_cast<EventType>(i);
    rows.push_back({code_list({word(type)}), has_two_sides(type) ? "`a`, `b`" : "`a`", code_list(number_names(type))});
  }
  return "\n## Events\n\nAn expression reads an event's numbers as in `event.speed`.\n\n" + markdown_grid(rows);
}

}  // namespace

std::string scene_reference() {
  std::string page = reference_preface;
  for (const KeyGroup& group : key_groups()) page += group_section(group);
  return page + properties_section() + events_section() + written_keys_section();
}

}  // namespace restep
