#include "scene/load/compiled_action.hpp"

#include "scene/describe/catalog.hpp"
#include "scene/fields/tables.hpp"
#include "scene/spec/properties.hpp"

namespace restep {

namespace {

std::size_t variable_named(const Node& entry, const Scene& scene) {
  const auto place = scene.probe_places.find(entry.key);
  if (place != scene.probe_places.end() && scene.probes[place->second].role == ProbeRole::variable)
    return place->second;
  Strings names;
  for (const Probe& probe : scene.probes) {
    if (probe.role == ProbeRole::variable) names.push_back(probe.name);
  }
  refuse(entry.key_at, "there is no variable `{}` under [vars]{}", entry.key, did_you_mean(entry.key, names));
}

}  // namespace

SetTables::SetTables(const Node& values)
    : whole(values, "its target"), body(values.at, "a body"), first_collider(body), other_colliders(body) {
  for (const Node& entry : values.items) {
    Table& owner = is_collider_key(entry.key) ? first_collider : body;
    owner.put(entry);
    if (is_surface_key(entry.key)) other_colliders.put(entry);
  }
}

std::vector<ExpandedTable> spawned_tables(const Effect& effect, EvalContext& context) {
  const Expander expander(context);
  if (effect.body != nullptr) return {expander.merged(*effect.body, table_kind::body)};
  if (effect.joint != nullptr) return {expander.merged(*effect.joint, table_kind::joint)};
  if (effect.character != nullptr) return {expander.merged(*effect.character, table_kind::character)};
  if (effect.collider != nullptr) return {expander.merged(*effect.collider, table_kind::collider)};
  refuse_other_keys(*effect.parts, key_group("parts"), "`parts`");
  std::vector<ExpandedTable> parts;
  for (const TableKind* kind : spawned_kinds) {
    for (const Node& part : tables_in((*effect.parts)[kind->key])) parts.push_back(expander.merged(part, *kind));
  }
  if (parts.empty()) refuse(effect.parts->at, "this has no body, character or joint to spawn");
  return parts;
}

std::shared_ptr<const CompiledAction> compile_action(const Action& action, EvalContext& context) {
  const Table empty(action.origin.at, "an action");
  CompiledAction compiled{
      .target = empty, .effect = empty, .when_reads_it = action.when && reads_it(*action.when.term)};
  Effect scratch = action.effect;
  for (const Node* entry : action.origin.computed) {
    Table& owner = entry->key == "target" ? compiled.target : compiled.effect;
    owner.entries.push_back(entry);
  }
  if (const Strings& names = scratch.target;
      names.size() == 1 && compiled.target.entries.empty() && names[0] != "world" && names[0][0] != '$') {
    if (const auto own = context.scene.ids.find(names[0]); own != context.scene.ids.end())
      compiled.only_target = own->second;
  }
  if (scratch.values != nullptr) compiled.set.emplace(*scratch.values);
  if (scratch.assignments != nullptr) {
    for (const Node* entry : Table(*scratch.assignments, "`values`").entries) {
      const std::size_t variable = variable_named(*entry, context.scene);
      compiled.assignments.emplace_back(variable, context.formula(*entry));
    }
    if (compiled.assignments.empty()) refuse(scratch.assignments->at, "`values` is empty");
  }
  if (scratch.verb == Verb::spawn) compiled.spawn = spawned_tables(scratch, context);

  // Binding costs as much as a firing, so it gains nothing for an action that is due only once.
  if (action.schedule.at.size() != 1 || action.on) {
    compiled.effect.compile({part_of(scratch)}, context);
    Blanks blanks;
    const Parts parts = parts_of(blanks);
    if (auto& set = compiled.set) {
      set->whole.compile(parts, context);
      set->body.bindings = set->first_collider.bindings = set->other_colliders.bindings = set->whole.bindings;
    }
    // An instance's parts have other repeat indices than `context`.
    if (!compiled.spawn.empty() && scratch.parts == nullptr) {
      compiled.spawn[0].own.compile(parts, context);
      for (auto& collider : compiled.spawn[0].colliders) collider.second.compile(parts, context);
    }
  }
  return std::make_shared<const CompiledAction>(std::move(compiled));
}

}  // namespace restep
