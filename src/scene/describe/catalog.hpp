#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "scene/fields/field.hpp"

namespace restep {

// The whole scene format, as the JSON Schema, the reference page and `shrink` need it: the field tables, how they
// combine into TOML tables, and the few keys that the loader reads by hand.

struct KeyGuide {
  Field field;
  ValueType type = ValueType::text;
  std::string table;  // If it holds tables, their name for `groups_of`.
  Strings words;
  Node default_value;  // In metres.

  bool holds_tables() const {
    return type == ValueType::table || type == ValueType::tables || type == ValueType::named_tables;
  }
};

// Keys that always go together. Each is one section of the reference.
struct KeyGroup {
  std::string name;
  std::string title;
  std::string doc;
  std::vector<KeyGuide> keys;
  const char* also_takes = "";  // Other groups, between spaces, whose keys may stand in this group's table.
  bool settable = false;        // The `set` action changes those that aren't frozen.
  bool partial = false;         // A template or an include may give its required keys.

  // The words of the deciding key, if the group has one.
  Strings variants() const { return keys.front().field.is_discriminator ? keys.front().words : Strings{}; }
};

// The table of a `set` action: the live keys of every settable group.
constexpr const char* set_values_table = "values";

// The first is the scene itself.
const std::vector<KeyGroup>& key_groups();
const KeyGroup& key_group(const std::string& name);
// All the groups whose keys may stand in one table, its own first.
std::vector<const KeyGroup*> groups_of(const std::string& table);
// Leads to a node by its places in its parents.
using NodePath = std::vector<std::size_t>;
// Visits each key of a valid table, and of the tables within it, with its row. `name` is as for `groups_of`.
// It doesn't enter a spawn's `parts`, since each has its own repeat indices.
using KeyVisitor = std::function<void(Node& entry, const KeyGuide& key, const NodePath& path)>;
void for_each_key(Node& table, const std::string& name, const KeyVisitor& visit, NodePath path = {});
// Visits each text in those keys' values. The row's `role` says what it is.
void for_each_text(Node& table, const std::string& name, const std::function<void(Node&, const KeyGuide&)>& visit);

// Refuses a key of `table` that the group lacks. `noun` is "a level", for example.
void refuse_other_keys(const Node& table, const KeyGroup& group, const char* noun);

// The row's doc, standing alone: "Likewise" refers to the row above, which an editor's hint doesn't show.
std::string standalone_doc(const KeyGroup& group, const KeyGuide& key);
// The variants that have the key; none if all do.
Strings variants_with(const KeyGroup& group, const KeyGuide& key);

}  // namespace restep
