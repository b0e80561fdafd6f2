#include "scene/describe/schema.hpp"

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "scene/describe/catalog.hpp"

namespace restep {

namespace {

Node text_list(const Strings& texts) { return Node::list({texts.begin(), texts.end()}); }

Node of_type(const char* types) {
  const Strings names = split(types, ' ');
  return Node::table({{"type", names.size() == 1 ? Node(types) : text_list(names)}});
}

Node one_or_other(std::vector<Node> schemas) { return Node::table({{"anyOf", Node::list(std::move(schemas))}}); }

Node array_of(const Node& item, int least = 0, int most = 0) {
  Node schema = Node::table({{"type", "array"}, {"items", item}});
  if (least > 0) schema.set("minItems", least);
  if (most > 0) schema.set("maxItems", most);
  return schema;
}

Node map_of(const Node& item) { return Node::table({{"type", "object"}, {"additionalProperties", item}}); }

// A string is an expression. A bound that depends on `units_per_meter` is left to the loader.
Node number_schema(const char* types, const Field& field) {
  Node schema = of_type(types);
  const auto is_fixed = [&](double bound) {
    return bound == 0 || (field.unit == Unit::none && std::abs(bound) < 1e15);
  };
  if (is_fixed(field.range.low)) schema.set("minimum", field.range.low);
  if (is_fixed(field.range.high)) schema.set("maximum", field.range.high);
  return schema;
}

// In any case, trimmed. JSON Schema's patterns have no flag for that.
Node any_spelling(const Strings& known) {
  std::string pattern;
  for (const char c : join(known, "|"))
    pattern += c >= 'a' && c <= 'z' ? fmt::format("[{}{}]", c, static_cast<char>(c - 'a' + 'A')) : std::string(1, c);
  return Node::table({{"type", "string"}, {"pattern", "^\\s*(" + pattern + ")\\s*$"}});
}

// Text is an expression, but the loader refuses YAML's words for true and false.
Node flag_schema() {
  Node schema = number_schema("boolean string integer", {.range = {0, 1}});
  schema.set("not", any_spelling({"yes", "no", "on", "off"}));
  return schema;
}

Node formula_list(const Node& item) {
  return Node::table({{"type", "object"},
                      {"properties", Node::table({{"count", of_type("integer string")}, {"each", item}})},
                      {"required", text_list({"count", "each"})},
                      {"additionalProperties", false}});
}

Node value_schema(const KeyGuide& key) {
  Node real = number_schema("number string", key.field);
  Node whole = number_schema("integer string", key.field);
  Node text = of_type("string");
  Node formula = of_type("string number boolean");
  const Node table = Node::table({{"$ref", "#/definitions/" + key.table}});
  switch (key.type) {
    case ValueType::flag: return flag_schema();
    case ValueType::number: return real;
    case ValueType::whole:
    case ValueType::time: return whole;
    case ValueType::pair: return array_of(real, 2, 2);
    case ValueType::points:
      return one_or_other({array_of(array_of(real, 2, 2), 2), formula_list(array_of(real, 2, 2))});
    case ValueType::numbers: return one_or_other({array_of(real, 1), formula_list(real)});
    case ValueType::wholes: return array_of(whole);
    case ValueType::triangles: return array_of(array_of(whole, 3, 3), 1);
    case ValueType::text: return text;
    case ValueType::texts: return one_or_other({text, array_of(text)});
    // Editors offer the `enum`.
    case ValueType::word: return one_or_other({Node::table({{"enum", text_list(key.words)}}), any_spelling(key.words)});
    case ValueType::whole_or_wholes:
    case ValueType::times: return one_or_other({whole, array_of(whole, 1)});
    case ValueType::formula: return formula;
    case ValueType::formula_or_named: return one_or_other({formula, map_of(formula)});
    case ValueType::counts: return one_or_other({whole, array_of(whole, 1, 3)});
    case ValueType::layer_pairs: return array_of(array_of(text, 2, 2));
    case ValueType::log: return one_or_other({text, array_of(map_of(formula), 1)});
    case ValueType::named_formulas: return map_of(formula);
    case ValueType::named_texts: return map_of(text);
    case ValueType::varied_keys: return map_of(Node::table({{"type", Node::list({"array", "object"})}}));
    case ValueType::named_params: return map_of(one_or_other({formula, array_of(formula, 1)}));
    // Draft 7 ignores a description that stands beside a reference.
    case ValueType::table: return Node::table({{"allOf", Node::list({table})}});
    case ValueType::tables: return array_of(table);
    case ValueType::named_tables: return map_of(table);
  }
  return {};
}

std::string hint_for(const KeyGroup& group, const KeyGuide& key) {
  const Strings variants = variants_with(group, key);
  std::string hint = (variants.empty() ? "" : "For " + join(variants, ", ") + ": ") + standalone_doc(group, key);
  if (key.field.fallback != nullptr) hint += fmt::format(" Default: {}.", key.field.fallback);
  return hint;
}

// A key may have several rows: one for each variant or, in `values`, for each kind of target.
void add_property(Node& properties, const KeyGroup& group, const KeyGuide& key) {
  Node schema = value_schema(key);
  std::string hint = hint_for(group, key);
  if (Node* earlier = properties.find(key.field.key)) {
    const std::string known = (*earlier)["description"].text;
    hint = known.find(hint) != std::string::npos ? known : fmt::format("{}\n\n{}", known, hint);
    earlier->erase("description");
    earlier->erase("default");
    schema = one_or_other({*earlier, schema});
  } else if (!key.default_value.is_null()) {
    schema.set("default", key.default_value);
  }
  schema.set("description", hint);
  properties.set(key.field.key, std::move(schema));
}

// If the deciding key has this word, the keys of the other words are refused.
Node variant_rule(const KeyGroup& group, std::size_t variant, const std::string& table) {
  Node foreign = Node::table();
  Strings required;
  for (const KeyGuide& key : group.keys) foreign.set(key.field.key, false);
  for (const KeyGuide& key : group.keys) {
    if (has(key.field.variants, variant)) foreign.erase(key.field.key);
    // `values` is one table for `set`, and another for `assign`.
    if (has(key.field.variants, variant) && key.table == set_values_table)
      foreign.set(key.field.key, value_schema(key));
    if (has(key.field.variants & key.field.required_for, variant) && table != "template")
      required.emplace_back(key.field.key);
  }
  const std::string decider(group.keys.front().field.key);
  const Node chosen = Node::table({{decider.c_str(), any_spelling({group.variants()[variant]})}});
  Node then = Node::table({{"properties", foreign}});
  const Node requirement = Node::table({{"required", text_list(required)}});
  // A body's template may give the keys that its shape needs.
  if (key_group(table).partial) {
    then.set("if", Node::table({{"required", text_list({"template"})}}));
    then.set("else", requirement);
  } else {
    then.set("required", text_list(required));
  }
  return Node::table(
      {{"if", Node::table({{"properties", chosen}, {"required", text_list({decider})}})}, {"then", then}});
}

Node closed_table(const Node& properties) {
  return Node::table({{"type", "object"}, {"properties", properties}, {"additionalProperties", false}});
}

Node table_schema(const std::string& table) {
  Node properties = Node::table();
  Node rules = Node::list();
  Strings required;
  for (const KeyGroup* each : groups_of(table)) {
    const KeyGroup& group = *each;
    for (const KeyGuide& key : group.keys) {
      add_property(properties, group, key);
      if ((key.field.required_for & key.field.variants) == all_variants) required.emplace_back(key.field.key);
    }
    for (std::size_t i = 0; i < group.variants().size(); ++i) rules.items.push_back(variant_rule(group, i, table));
  }
  Node schema = closed_table(properties);
  if (!required.empty() && !key_group(table).partial) schema.set("required", text_list(required));
  if (rules.items.empty()) return schema;
  // Taplo completes no keys of a table that has `allOf` beside `properties`.
  schema.set("if", true);
  schema.set("then", Node::table({{"allOf", rules}}));
  return schema;
}

Node set_values_schema() {
  Node properties = Node::table();
  for (const KeyGroup& group : key_groups()) {
    for (const KeyGuide& key : group.keys) {
      if (group.settable && !key.field.is_immutable) add_property(properties, group, key);
    }
  }
  return closed_table(properties);
}

// Defines each table that `table` refers to, and so on.
void add_definitions(const std::string& table, Node& definitions) {
  for (const KeyGroup* group : groups_of(table)) {
    for (const KeyGuide& key : group->keys) {
      if (!key.holds_tables() || definitions.find(key.table) != nullptr) continue;
      definitions.set(key.table, key.table == set_values_table ? set_values_schema() : table_schema(key.table));
      add_definitions(key.table, definitions);
    }
  }
}

}  // namespace

Node scene_schema() {
  Node schema = Node::table({{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "restep scene"}});
  for (const Node& entry : table_schema("scene").items) schema.set(entry.key, entry);
  add_definitions("scene", schema.set("definitions", Node::table()));
  return schema;
}

}  // namespace restep
