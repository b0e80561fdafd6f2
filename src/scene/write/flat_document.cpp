#include "scene/write/flat_document.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "scene/describe/catalog.hpp"
#include "scene/fields/sections.hpp"
#include "scene/load/compiled_action.hpp"
#include "scene/load/input_log.hpp"
#include "scene/write/spec_tables.hpp"

namespace restep {

namespace {

void escape_texts(Node& node) {
  node.text = escape_braces(node.text);
  for (Node& item : node.items) escape_texts(item);
}

Node table_of_entries(const std::vector<const Node*>& entries) {
  Node table = Node::table();
  for (const Node* entry : entries) table.items.push_back(*entry);
  return table;
}

// Writes what is constant as its value, and leaves what depends on the run.
void fold_constant(Node& text, const KeyGuide& key, EvalContext& context) {
  // A name that loses its braces would get the indices as a suffix.
  if (key.field.role == Role::literal || key.field.role == Role::time || key.field.key == "name") return;
  const std::string filled = context.text(text);
  if (filled.find(any_number) != std::string::npos) return;
  text.text = filled;
  escape_texts(text);
  if (key.field.role != Role::expression || key.type == ValueType::formula) return;
  const double value = context.number(text);
  if (std::isnan(value)) return;
  text.type = key.type == ValueType::flag ? Node::Type::boolean : Node::Type::number;
  text.number = value;
  text.text.clear();
}

void write_schedule(const Schedule& schedule, Node& table) {
  Node at = Node::list();
  for (const Time time : schedule.at) at.items.emplace_back(time.frame);
  if (!at.items.empty()) table.set("at", at.items.size() == 1 ? at.items[0] : at);
  for (const auto& [key, time] :
       {std::pair("from", schedule.from), std::pair("to", schedule.to), std::pair("every", schedule.every)}) {
    if (time) table.set(key, time->frame);
  }
}

// One copy of a query, an action or an expectation.
Node script_table(Node table, const TableKind& kind, const Origin& origin, const std::string& name,
                  const Scene& scene) {
  std::vector<Formula> left_for_the_run;
  EvalContext context(scene);
  context.indices = origin.indices;
  context.deferred = &left_for_the_run;
  for_each_text(table, kind.key, [&](Node& text, const KeyGuide& key) { fold_constant(text, key, context); });
  if (!name.empty()) escape_texts(table.set("name", name));
  const auto& [values, count] = origin.indices;
  if (count > 0) table.set("indices", indices_node(origin.indices));
  if (kind.draws_by_place) table.set("draws", Node::list({origin.place, values[0], values[1], values[2]}));
  return table;
}

Node action_table(const Action& action, const Scene& scene) {
  Node table = table_of_entries(action.origin.entries);
  for (const ExpandedTable& spawned : action.compiled->spawn) {
    if (action.effect.parts == nullptr) table.set(spawned.kind->key, spawned.own.to_node());
  }
  table = script_table(std::move(table), table_kind::action, action.origin, action.name, scene);
  if (!action.setup) write_schedule(action.schedule, table);
  return table;
}

void write_script(const Scene& scene, Node& flat) {
  Node queries = Node::list();
  for (const Query& query : scene.queries) {
    const Node table = table_of_entries(query.origin.entries);
    queries.items.push_back(script_table(table, table_kind::query, query.origin, query.name, scene));
    write_schedule(query.schedule, queries.items.back());
  }
  flat.set("query", std::move(queries));
  Node& actions = flat.set("action", Node::list());
  for (const Action& action : scene.actions) actions.items.push_back(action_table(action, scene));
  Node& expectations = flat.set("expect", Node::list());
  for (const Expectation& expectation : scene.expectations) {
    const Node table = table_of_entries(expectation.origin.entries);
    expectations.items.push_back(script_table(table, table_kind::expect, expectation.origin, expectation.name, scene));
    write_schedule(expectation.schedule, expectations.items.back());
    if (expectation.duration) expectations.items.back().set("for", expectation.duration->frame);
  }
}

}  // namespace

EntityLists::EntityLists(Node& flat, const Scene& scene) : flat_(flat), scale_(scene.world.units_per_meter) {
  for (const Kind kind : {Kind::body, Kind::character, Kind::joint, Kind::area}) flat.set(word(kind), Node::list());
}

void EntityLists::add(const Body& body, const std::vector<Collider>& colliders) {
  Node list = Node::list();
  for (const Collider& collider : colliders) list.items.push_back(spec_table(collider, scale_));
  Node table = spec_table(body, scale_);
  if (!colliders.empty()) table.set("collider", std::move(list));
  inline_lone_collider(table);
  add(Kind::body, std::move(table));
}

void EntityLists::add(const Character& character) { add(Kind::character, spec_table(character, scale_)); }

void EntityLists::add(const Joint& joint) { add(Kind::joint, spec_table(joint, scale_)); }

void EntityLists::add(const Area& area) { add(Kind::area, spec_table(area, scale_)); }

void EntityLists::add(Kind kind, Node table) {
  escape_texts(table);
  flat_.find(word(kind))->items.push_back(std::move(table));
}

Node flat_document(const Scene& scene) {
  Node flat = Node::table({{"frames", scene.horizon}});
  for (const Node& entry : scene.root->items) {
    const Section* section = find_section(entry.key);
    if (flat.find(entry.key) == nullptr && (section == nullptr || !section->is_written_out)) flat.set(entry.key, entry);
  }
  if (!scene.inputs.log.empty()) flat.set("inputs", log_rows(scene.inputs.log, scene.inputs));
  EntityLists entities(flat, scene);
  for (const BodyPlan& plan : scene.bodies) entities.add(plan.body, plan.colliders);
  for (const Placed<Character>& character : scene.characters) entities.add(character.spec);
  for (const Placed<Joint>& joint : scene.joints) entities.add(joint.spec);
  for (const Placed<Area>& area : scene.areas) entities.add(area.spec);
  write_script(scene, flat);
  return flat;
}

}  // namespace restep
