#include "scene/describe/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <optional>
#include <variant>

#include "scene/fields/sections.hpp"
#include "scene/fields/tables.hpp"
#include "scene/write/spec_tables.hpp"

namespace restep {

namespace {

using KeyGuides = std::vector<KeyGuide>;

struct SlotType {
  using enum ValueType;
  ValueType operator()(bool* /*slot*/) const { return flag; }
  ValueType operator()(double* /*slot*/) const { return number; }
  ValueType operator()(std::int64_t* /*slot*/) const { return whole; }
  ValueType operator()(Vec* /*slot*/) const { return pair; }
  ValueType operator()(Points* /*slot*/) const { return points; }
  ValueType operator()(std::vector<double>* /*slot*/) const { return numbers; }
  ValueType operator()(std::vector<std::int64_t>* /*slot*/) const { return wholes; }
  ValueType operator()(std::vector<Triangle>* /*slot*/) const { return triangles; }
  ValueType operator()(std::string* /*slot*/) const { return text; }
  ValueType operator()(Strings* /*slot*/) const { return texts; }
  ValueType operator()(Choice /*slot*/) const { return word; }
  ValueType operator()(Time* /*slot*/) const { return time; }
  ValueType operator()(std::vector<Time>* /*slot*/) const { return times; }
  ValueType operator()(Formula* /*slot*/) const { return formula; }
  ValueType operator()(const Node** /*slot*/) const { return table; }
  template <class T>
  ValueType operator()(std::optional<T>* /*slot*/) const {
    return (*this)(static_cast<T*>(nullptr));
  }
};

KeyGuide guide_to(const Field& field, void* defaults) {
  const Slot slot = field.slot(defaults);
  KeyGuide guide{.field = field, .type = std::visit(SlotType{}, slot)};
  if (const Choice* choice = std::get_if<Choice>(&slot)) guide.words = *choice->words;
  if (field.required_for == 0 && field.fallback == nullptr) guide.default_value = value_of(field, defaults, 1);
  if (guide.type != ValueType::table) return guide;
  guide.type = field.node_type;
  guide.table = field.key == "body" ? "spawned_body" : field.key;
  return guide;
}

KeyGuides keys_of(const Part& defaults) {
  KeyGuides keys;
  for (const Field& field : *defaults.fields) keys.push_back(guide_to(field, defaults.object));
  return keys;
}

template <class Spec>
KeyGuides keys_of(Part (*describe)(Spec&) = part_of) {
  Spec defaults;
  return keys_of(describe(defaults));
}

KeyGuides operator+(KeyGuides first, const KeyGuides& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

KeyGuide loose_key(std::string_view key, ValueType type, const char* doc, unsigned required = 0) {
  const Role role = type == ValueType::text || type == ValueType::texts ? Role::literal : Role::expression;
  return {.field = {.key = key, .doc = doc, .role = role, .required_for = required, .is_immutable = true},
          .type = type,
          .table = std::string(key)};
}

KeyGuides machine_written(KeyGuide key) {
  key.field.is_machine_written = true;
  return {key};
}

// The top level, and each single table.
std::vector<KeyGroup> section_groups() {
  std::vector<KeyGroup> groups{
      {"scene", "Top level", "These keys come before the file's first table.", keys_of<Header>()}};
  Scene defaults;
  for (const Section& section : sections()) {
    groups[0].keys.push_back(loose_key(section.key, section.type, section.doc));
    if (section.store == nullptr) continue;
    const std::string name(section.key);
    groups.push_back({.name = name,
                      .title = static_cast<char>(std::toupper(name[0])) + name.substr(1),
                      .doc = fmt::format("`[{}]`.{}", name, section.note),
                      .keys = keys_of(section.store(defaults)),
                      .settable = section.is_settable,
                      .partial = true});
  }
  return groups;
}

std::vector<KeyGroup> make_key_groups() {
  using enum ValueType;
  const KeyGuides level{
      loose_key("file", text, "R.U.B.E. JSON, a Tiled map or an LDtk project, relative to this file.", all_variants),
      loose_key("levels", texts,
                "The levels of an LDtk project to read, by name or glob. By default, all at one depth."),
      loose_key("rules", tables, "What the game means by a class, a tile or an IntGrid value. A later rule wins."),
      loose_key("layers", texts, "The layers of a map that are solid, if not the usual ones."),
      loose_key("one_sided_chains", flag,
                "Read R.U.B.E.'s chains as `chain`, solid on one side as in Box2D 2.4, and not as `polyline`.")};
  const KeyGuides rules{
      loose_key("class", texts,
                "Tiles and objects of this class, or LDtk entities, IntGrid values and enum tags of this name."),
      loose_key("tile", whole_or_wholes, "Tiles with these ids within their tileset."),
      loose_key("value", whole_or_wholes, "Cells with these IntGrid values."),
      loose_key("tileset", text, "Only in this tileset."),
      loose_key("layer", text, "Only in this layer or group. Alone, all that is in it."),
      loose_key("is", text, "`solid`, `not_solid`, `one_way`, `sensor` or `slope`.", all_variants),
      loose_key("heights", pair, "A slope's left and right ends, from 0 to 1 of a tile. `[0, 1]` rises to the right.")};
  const KeyGuides marker{
      loose_key("position", pair, "Its centre, as plain numbers.", all_variants),
      loose_key("size", pair, "Its width and height, which give `left`, `right`, `top` and `bottom`."),
      loose_key("pivot", pair, "Where a game puts the thing: `pivot_x` and `pivot_y`. By default its centre."),
      loose_key("tags", texts, tags_doc)};
  const KeyGuides body{
      loose_key("template", text, "A `[template.NAME]`. A key on the body replaces the template's value."),
      loose_key("collider", tables, "More colliders, after the one written in the body itself.")};
  const KeyGuides draws =
      machine_written(loose_key("draws", wholes,
                                "Written by `shrink`: the place that this table had in its list, and its `i`, `j` "
                                "and `k`. `random` then draws as it did there."));
  const KeyGuides indices =
      machine_written(loose_key("indices", wholes,
                                "Written by `shrink`, instead of `repeat`: the `i`, `j` and `k` of the one copy "
                                "that this table is. Its `name` gets no suffix."));
  const KeyGuides joint{loose_key("template", text, "A `[template.NAME]`, as for a body.")};
  KeyGuides spawn{loose_key("instance", table, "For `spawn`: a table of an instance's keys.")};
  spawn[0].field.variants = bits(Verb::spawn);
  const KeyGuides parts{loose_key("body", tables, "Spawned first."), loose_key("character", tables, "Then these."),
                        loose_key("joint", tables, "And last these.")};
  const KeyGuides repeat{loose_key(
      "repeat", counts, "Makes copies, counted by `i`, `j` and `k` from 0. `{expression}` in a name is filled in.")};
  const std::vector<KeyGroup> others{
      {"tolerance", "Tolerance", "The `tolerance` of `[golden]`.", keys_of<Tolerance>()},
      {"input", "Input", "`[input.NAME]`.", keys_of<Input>()},
      {"level", "Level", "`[[level]]`.", level},
      {"rules", "Level rule", "An entry of a level's `rules`.", rules},
      {"instance", "Instance", "`[[instance]]`, or what a `spawn` makes.", keys_of<Instance>(), "repeat"},
      {"parts", "Parts", "Of a `spawn`.", parts},
      {"marker", "Marker", "`[marker.NAME]`.", marker},
      {"body", "Body", "`[[body]]` and `[template.NAME]`. They may hold their first collider's keys.",
       keys_of<Body>() + body, "shape contact material repeat", true, true},
      {"collider", "Collider", "`[[body.collider]]`.", keys_of<Collider>(naming_of), "shape contact material repeat",
       true},
      {"shape", "Shape", "Of a collider, or of an area.", keys_of<Shape>(), "", true},
      {"contact", "Placement and contact", "Of a collider.", keys_of<Collider>(), "", true},
      {"material", "Material", "`[material.NAME]`, or written in a collider.", keys_of<Material>(), "", true},
      {"joint", "Joint", "`[[joint]]`.", keys_of<Joint>() + joint, "repeat", true, true},
      {"area", "Area", "`[[area]]`. Its shape is a box, a circle or a polygon.", keys_of<Area>(), "shape repeat", true},
      {"character", "Character", "`[[character]]`.", keys_of<Character>(), "repeat", true},
      {"query", "Query", "`[[query]]`. With no schedule it runs at every frame.",
       keys_of<QuerySpec>() + keys_of<Query>(), "schedule repeat"},
      {"action", "Action", "`[[action]]`. With no schedule it is due at frame 0; with `when` or `on`, at every frame.",
       keys_of<Effect>() + spawn + keys_of<Action>(), "schedule repeat draws"},
      {"expect", "Expectation",
       "`[[expect]]`. It has one of `that`, `always`, `never`, `eventually` and `event`. The counts go with `event`.",
       keys_of<Expectation>() + keys_of<Expectation>(counts_of), "on schedule repeat draws", false, true},
      {"on", "Event filter", "An action's `on`, or written in an expectation.", keys_of<EventFilter>()},
      {"schedule", "Schedule", "Of a query, an action or an expectation.", keys_of<Schedule>()},
      {"repeat", "Repeat", "On any list of tables but `[[level]]`.", repeat + indices},
      {"draws", "Draws", "Of an action or an expectation. Only `shrink` writes this.", draws},
  };
  std::vector<KeyGroup> groups = section_groups();
  groups.insert(groups.end(), others.begin(), others.end());
  return groups;
}

// Of the rows for a key, the one that the table's deciding key chooses.
const KeyGuide* find_key(const std::vector<const KeyGroup*>& groups, const Node& table, const std::string& key) {
  for (const KeyGroup* group : groups) {
    const KeyGuide& first = group->keys.front();
    const auto word = std::ranges::find(first.words, lower(trim(table[first.field.key].text)));
    const bool is_decided = first.field.is_discriminator && word != first.words.end();
    for (const KeyGuide& row : group->keys) {
      if (row.field.key == key && (!is_decided || has(row.field.variants, word - first.words.begin()))) return &row;
    }
  }
  return nullptr;
}

void visit_texts(Node& value, const KeyGuide& key, const std::function<void(Node&, const KeyGuide&)>& visit) {
  if (value.is_text()) visit(value, key);
  for (Node& item : value.items) visit_texts(item, key, visit);
}

}  // namespace

const std::vector<KeyGroup>& key_groups() {
  static const std::vector<KeyGroup> groups = make_key_groups();
  return groups;
}

const KeyGroup& key_group(const std::string& name) {
  const bool is_body = name == "template" || name == "spawned_body";
  const auto found = std::ranges::find(key_groups(), is_body ? "body" : name, &KeyGroup::name);
  ensure(found != key_groups().end(), "a table has no group of keys");
  return *found;
}

std::vector<const KeyGroup*> groups_of(const std::string& table) {
  std::vector<const KeyGroup*> groups;
  if (table == set_values_table) {
    for (const KeyGroup& group : key_groups()) {
      if (group.settable) groups.push_back(&group);
    }
    return groups;
  }
  const KeyGroup& own = key_group(table);
  groups.push_back(&own);
  for (const std::string& name : split(own.also_takes, ' ')) {
    // A template and a spawned body take a body's keys, but can't repeat.
    if (!name.empty() && (name != "repeat" || table == own.name)) groups.push_back(&key_group(name));
  }
  if (table == "template") groups.push_back(&key_group("joint"));
  return groups;
}

void for_each_key(Node& table, const std::string& name, const KeyVisitor& visit, NodePath path) {
  const std::vector<const KeyGroup*> groups = groups_of(name);
  path.push_back(0);
  for (std::size_t i = 0; i < table.items.size(); ++i) {
    Node& entry = table.items[i];
    const KeyGuide* key = find_key(groups, table, entry.key);
    if (key == nullptr) continue;
    path.back() = i;
    visit(entry, *key, path);
    if (key->table == "parts") continue;
    if (key->type == ValueType::table) {
      for_each_key(entry, key->table, visit, path);
    } else if (key->holds_tables()) {
      NodePath inner = path;
      inner.push_back(0);
      for (; inner.back() < entry.items.size(); ++inner.back())
        for_each_key(entry.items[inner.back()], key->table, visit, inner);
    }
  }
}

void for_each_text(Node& table, const std::string& name, const std::function<void(Node&, const KeyGuide&)>& visit) {
  for_each_key(table, name, [&](Node& entry, const KeyGuide& key, const NodePath& /*path*/) {
    if (!key.holds_tables()) visit_texts(entry, key, visit);
  });
}

void refuse_other_keys(const Node& table, const KeyGroup& group, const char* noun) {
  Strings keys;
  for (const KeyGuide& key : group.keys) keys.emplace_back(key.field.key);
  for (const Node& entry : table.items) {
    if (std::ranges::count(keys, entry.key) == 0)
      refuse(entry.key_at, "`{}` isn't a key of {}; it has {}{}", entry.key, noun, join(keys, ", "),
             did_you_mean(entry.key, keys));
  }
}

std::string standalone_doc(const KeyGroup& group, const KeyGuide& key) {
  std::string doc = key.field.doc;
  if (&key == group.keys.data() || lower(doc).find("likewise") == std::string::npos) return doc;
  const KeyGuide& above = *std::prev(&key);
  return fmt::format("`{}`: {} `{}`: {}", above.field.key, above.field.doc, key.field.key, doc);
}

Strings variants_with(const KeyGroup& group, const KeyGuide& key) {
  const Strings all = group.variants();
  Strings some;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (has(key.field.variants, i)) some.push_back(all[i]);
  }
  return some.size() == all.size() ? Strings{} : some;
}

}  // namespace restep
