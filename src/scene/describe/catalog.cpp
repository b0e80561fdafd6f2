#include "scene/describe/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <variant>

#include "scene/describe/changes.hpp"
#include "scene/fields/tables.hpp"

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
  guide.table = field.key == "body" ? "spawned_body" : field.key;
  if (field.key == "values" && has(field.variants, Verb::assign)) guide.type = ValueType::named_formulas;
  if (field.key == "also") guide.type = ValueType::texts;
  if (field.key == "ignore" || field.key == "collide") guide.type = ValueType::layer_pairs;
  return guide;
}

template <class Spec>
KeyGuides keys_of(Part (*describe)(Spec&) = part_of) {
  Spec defaults;
  const Part part = describe(defaults);
  KeyGuides keys;
  for (const Field& field : *part.fields) keys.push_back(guide_to(field, part.object));
  return keys;
}

KeyGuides operator+(KeyGuides first, const KeyGuides& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

KeyGuide loose_key(const char* key, ValueType type, const char* doc, unsigned required = 0) {
  return {
      .field = {.key = key, .doc = doc, .required_for = required, .is_immutable = true}, .type = type, .table = key};
}

KeyGuides top_keys() {
  using enum ValueType;
  return {
      loose_key("include", texts,
                "Files read first, each once, relative to this one. This file's keys replace theirs."),
      loose_key("params", named_params,
                "Named numbers for expressions, each evaluated once. A list is read as `heights[i]`."),
      loose_key("inputs", log,
                "A log of the inputs, relative to this file; `\"random\"`; or rows such as `{ frame = 9, jump = 1 }`."),
      loose_key("input", named_tables,
                "Numbers that a log or the seed supplies at each frame, readable by their names."),
      loose_key("vars", named_formulas, "Variables and their starting values. The `assign` action changes them."),
      loose_key("probes", named_formulas, "Numbers recorded at each frame, and readable by their names."),
      loose_key("world", table, "Gravity and units."),
      loose_key("solver", table, "How the engine steps."),
      loose_key("golden", table, "What the golden keeps, and how it is compared."),
      loose_key("explore", table, "What `restep explore` searches for."),
      loose_key("test", table, "How `restep test` treats this scene."),
      loose_key("program", table, "Your own program, whose frames stand in for the scene's bodies and actions."),
      loose_key("layers", table, "Named collision layers."),
      loose_key("material", named_tables, "Surfaces, for a collider's `material`."),
      loose_key("template", named_tables, "Sets of body keys, for a body's `template`."),
      loose_key("level", tables, "R.U.B.E. scenes, Tiled maps and LDtk projects, read at each load."),
      loose_key("marker", named_tables, "Named places, read as `marker.exit.x`. A level supplies its own."),
      loose_key("body", tables, "Rigid bodies."),
      loose_key("joint", tables, "Constraints between bodies."),
      loose_key("area", tables, "Regions of wind, attraction, drag or fluid."),
      loose_key("character", tables, "Upright capsules that walk."),
      loose_key("query", tables, "Casts and overlap tests."),
      loose_key("action", tables, "What happens during the run."),
      loose_key("expect", tables, "What must be true of the run."),
  };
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
      loose_key("class", texts, "Tiles and objects of this class, or LDtk entities and IntGrid values of this name."),
      loose_key("tile", whole_or_wholes, "Tiles with these ids within their tileset."),
      loose_key("value", whole_or_wholes, "Cells with these IntGrid values."),
      loose_key("tileset", text, "Only in this tileset."),
      loose_key("layer", text, "Only in this layer or group."),
      loose_key("is", text, "`solid`, `not_solid`, `one_way`, `sensor` or `slope`.", all_variants),
      loose_key("heights", pair, "A slope's left and right ends, from 0 to 1 of a tile. `[0, 1]` rises to the right.")};
  const KeyGuides marker{
      loose_key("position", pair, "Its centre, as plain numbers.", all_variants),
      loose_key("size", pair, "Its width and height, which give `left`, `right`, `top` and `bottom`.")};
  const KeyGuides body{
      loose_key("template", text, "A `[template.NAME]`. A key on the body replaces the template's value."),
      loose_key("collider", tables, "More colliders, after the one written in the body itself.")};
  const KeyGuides draws{loose_key("draws", wholes,
                                  "Written by `shrink`: the place that this table had in its list, and its `i`, `j` "
                                  "and `k`. `random` then draws as it did there.")};
  const KeyGuides repeat{loose_key(
      "repeat", counts, "Makes copies, counted by `i`, `j` and `k` from 0. `{expression}` in a name is filled in.")};
  return {
      {"scene", "Top level", "These keys come before the file's first table.", keys_of<Header>() + top_keys()},
      {"world", "World", "`[world]`.", keys_of<WorldSettings>(), true},
      {"solver", "Solver", "`[solver]`.", keys_of<Solver>()},
      {"golden", "Golden", "`[golden]`.", keys_of<GoldenSettings>()},
      {"tolerance", "Tolerance", "The `tolerance` of `[golden]`.", keys_of<Tolerance>()},
      {"explore", "Explore", "`[explore]`.", keys_of<ExploreSettings>()},
      {"test", "Test", "`[test]`.", keys_of<TestSettings>()},
      {"draws", "Draws", "Of an action or an expectation.", draws},
      {"program", "Program", "`[program]`. It runs only with `--allow-programs`.", keys_of<ProgramSpec>()},
      {"layers", "Layers", "`[layers]`.", keys_of<Layers>()},
      {"input", "Input", "`[input.NAME]`.", keys_of<Input>()},
      {"level", "Level", "`[[level]]`.", level},
      {"rules", "Level rule", "An entry of a level's `rules`.", rules},
      {"marker", "Marker", "`[marker.NAME]`.", marker},
      {"body", "Body", "`[[body]]` and `[template.NAME]`. They may hold their first collider's keys.",
       keys_of<Body>() + body, true},
      {"collider", "Collider", "`[[body.collider]]`.", keys_of<Collider>(naming_of), true},
      {"shape", "Shape", "Of a collider, or of an area.", keys_of<Shape>(), true},
      {"contact", "Placement and contact", "Of a collider.", keys_of<Collider>(), true},
      {"material", "Material", "`[material.NAME]`, or written in a collider.", keys_of<Material>(), true},
      {"joint", "Joint", "`[[joint]]`.", keys_of<Joint>(), true},
      {"area", "Area", "`[[area]]`. Its shape is a box, a circle or a polygon.", keys_of<Area>(), true},
      {"character", "Character", "`[[character]]`.", keys_of<Character>(), true},
      {"query", "Query", "`[[query]]`. With no schedule it runs at every frame.",
       keys_of<QuerySpec>() + keys_of<Query>()},
      {"action", "Action", "`[[action]]`. With no schedule it is due at frame 0; with `when` or `on`, at every frame.",
       keys_of<Effect>() + keys_of<Action>()},
      {"expect", "Expectation",
       "`[[expect]]`. It has one of `that`, `always`, `never`, `eventually` and `event`. The counts go with `event`.",
       keys_of<Expectation>() + keys_of<Expectation>(counts_of)},
      {"on", "Event filter", "An action's `on`, or written in an expectation.", keys_of<EventFilter>()},
      {"schedule", "Schedule", "Of a query, an action or an expectation.", keys_of<Schedule>()},
      {"repeat", "Repeat", "On any list of tables but `[[level]]`.", repeat},
  };
}

}  // namespace

const std::vector<KeyGroup>& key_groups() {
  static const std::vector<KeyGroup> groups = make_key_groups();
  return groups;
}

const KeyGroup& key_group(const std::string& name) { return *std::ranges::find(key_groups(), name, &KeyGroup::name); }

const std::vector<TableGuide>& table_guides() {
  static const std::vector<TableGuide> guides{
      {"scene", {"scene"}},
      {"world", {"world"}},
      {"solver", {"solver"}},
      {"golden", {"golden"}},
      {"tolerance", {"tolerance"}},
      {"program", {"program"}, true},
      {"explore", {"explore"}},
      {"test", {"test"}},
      {"layers", {"layers"}, true},
      {"input", {"input"}},
      {"level", {"level"}},
      {"rules", {"rules"}},
      {"marker", {"marker"}},
      {"material", {"material"}},
      {"body", {"body", "shape", "contact", "material", "repeat"}, true},
      {"spawned_body", {"body", "shape", "contact", "material"}, true},
      {"template", {"body", "shape", "contact", "material"}, true},
      {"collider", {"collider", "shape", "contact", "material", "repeat"}},
      {"joint", {"joint", "repeat"}},
      {"area", {"area", "shape", "repeat"}},
      {"character", {"character", "repeat"}},
      {"query", {"query", "schedule", "repeat"}},
      {"action", {"action", "schedule", "repeat", "draws"}},
      {"expect", {"expect", "on", "schedule", "repeat", "draws"}, true},
      {"on", {"on"}},
  };
  return guides;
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
