#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scene/fields/field.hpp"

namespace restep {

// The whole scene format, as the JSON Schema and the reference page need it: the field tables, how they combine into
// TOML tables, and the few keys that the loader reads by hand.

enum class ValueType : std::uint8_t {
  flag,
  number,
  whole,
  pair,
  points,
  numbers,
  wholes,
  whole_or_wholes,
  triangles,
  text,
  texts,
  word,
  time,
  times,
  formula,
  counts,
  layer_pairs,
  log,
  named_formulas,
  named_params,
  table,
  tables,
  named_tables,
};

struct KeyGuide {
  Field field;
  ValueType type = ValueType::text;
  std::string table;  // The TableGuide that a table follows.
  Strings words;
  Node default_value;  // In metres.
};

// Keys that always go together. Each is one section of the reference.
struct KeyGroup {
  std::string name;
  std::string title;
  std::string doc;
  std::vector<KeyGuide> keys;
  bool settable = false;  // The `set` action changes those that aren't frozen.

  // The words of the deciding key, if the group has one.
  Strings variants() const { return keys.front().field.is_discriminator ? keys.front().words : Strings{}; }
};

struct TableGuide {
  std::string name;
  Strings groups;
  bool partial = false;  // A template or an include may give its required keys.
};

// The table of a `set` action: the live keys of every settable group.
constexpr const char* set_values_table = "values";

const std::vector<KeyGroup>& key_groups();
const KeyGroup& key_group(const std::string& name);
// The first is the scene itself.
const std::vector<TableGuide>& table_guides();

// The row's doc, standing alone: "Likewise" refers to the row above, which an editor's hint doesn't show.
std::string standalone_doc(const KeyGroup& group, const KeyGuide& key);
// The variants that have the key; none if all do.
Strings variants_with(const KeyGroup& group, const KeyGuide& key);

}  // namespace restep
