#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "compat/old_rules.hpp"
#include "scene/fields/tables.hpp"
#include "scene/load/compiled_action.hpp"
#include "scene/load/read_script.hpp"
#include "scene/spec/properties.hpp"
#include "scene/spec/shapes.hpp"

namespace restep {

namespace {

bool is_event_side(const std::string& pattern) { return pattern == "$a" || pattern == "$b"; }

template <class Spec>
unsigned if_it_takes(Kind kind, const Node& values) {
  Spec spec;
  Collider first;
  Parts parts = parts_of(spec);
  if constexpr (std::is_same_v<Spec, Body>) parts = parts_of(spec, first);
  const auto known = [&](const Node& entry) {
    return std::ranges::any_of(parts, [&](const Part& part) { return has_key(part, entry.key); });
  };
  return std::ranges::all_of(values.items, known) ? bits(kind) : 0;
}

unsigned kinds_acted_on(const Effect& effect) {
  switch (effect.verb) {
    case Verb::impulse:
    case Verb::force:
    case Verb::angular_impulse:
    case Verb::torque:
    case Verb::move_to:
    case Verb::spawn: return bits(Kind::body);
    case Verb::set: return kinds_taking(*effect.values);
    case Verb::contact: return bits(Kind::body, Kind::collider);
    case Verb::pause:
    case Verb::skip_block_solver:
    case Verb::assign: return all_kinds;
    case Verb::destroy: return all_kinds & ~bits(Kind::query);
    case Verb::walk:
    case Verb::jump:
    case Verb::launch:
    case Verb::drive:
    case Verb::drop_through: return bits(Kind::character);
  }
  unreachable();
}

// Reads each value by the first row that has its key, where the target's shape or type isn't known yet.
void read_loosely(const Node& values, const Parts& parts, const char* noun, EvalContext& context) {
  for (const Node& entry : values.items) {
    Table table(values.at, noun);
    table.put(entry);
    for (const Part& part : parts) {
      const auto field = std::ranges::find(*part.fields, entry.key, &Field::key);
      if (field == part.fields->end() || !part.fields->front().is_discriminator) continue;
      *std::get<Choice>(part.fields->front().slot(part.object)).value =
          static_cast<std::uint8_t>(std::countr_zero(field->variants));
    }
    read_table(table, parts, context, entry.key == "shape" ? Purpose::refresh : Purpose::change);
  }
}

template <class Spec>
void read_loosely(const Node& values, const char* noun, EvalContext& context) {
  Spec spec;
  read_loosely(values, parts_of(spec), noun, context);
}

// For the parts of an action that let a scene repeat what a program did.
void check_box2d_rules(const Action& action, const Table& table, const Scene& scene) {
  const Verb verb = action.effect.verb;
  if ((verb == Verb::contact || has(step_verbs, verb)) && !scene.world.flags().has_callback_actions)
    refuse(table.place_of("do"), "`{}` needs `rules = \"box2d\"` under [world]", word(verb));
  if (has(step_verbs, verb) && !action.effect.target.empty())
    refuse(table.place_of("target"), "`{}` takes no `target`", word(verb));
  if (table.is_computed("setup")) refuse(table.place_of("setup"), "`setup` can't depend on the run");
  if (!action.setup) return;
  if (!has(bits(Verb::spawn, Verb::set, Verb::destroy, Verb::impulse), verb))
    refuse(table.place_of("setup"), "`setup` goes with `spawn`, `set`, `impulse` and `destroy`");
  if (action.schedule.given() || action.when || action.on || action.start != 0)
    refuse(table.place_of("setup"), "a `setup` action fires before frame 0, so it takes no time, `when` or `on`");
}

// Such an action would ignore all that the player does, and so would pass any search.
void refuse_reading_input_once(const std::vector<Formula>& formulas, const Table& table, const Scene& scene) {
  const auto is_input = [&](const Term& term) {
    const auto place = scene.probe_places.find(term.name);
    return term.op == Term::Op::name && term.property.empty() && place != scene.probe_places.end() &&
           scene.probes[place->second].role == ProbeRole::input;
  };
  const auto reads_input = [&](const Formula& formula) { return any_term(*formula.term, is_input); };
  if (std::ranges::none_of(formulas, reads_input) || old_rules_of(scene.sources.version).skips_later_refusals) return;
  refuse(table.at,
         "this action reads an input, but fires only once, at the start; add `from = 0` to follow the input, or "
         "`at = 0` if once is meant");
}

}  // namespace

unsigned kinds_taking(const Node& values) {
  return if_it_takes<Body>(Kind::body, values) | if_it_takes<Collider>(Kind::collider, values) |
         if_it_takes<Joint>(Kind::joint, values) | if_it_takes<Area>(Kind::area, values) |
         if_it_takes<Character>(Kind::character, values);
}

Action ScriptReader::action(ExpandedTable expanded, FrameNumber start) {
  Table& table = expanded.own;
  Action action{.name = expanded.name, .table = expanded.written, .start = start};
  std::vector<Formula> computed;
  context_.deferred = &computed;
  context_.in_action = true;
  read_table(table, {part_of(action.effect), part_of(action), part_of(action.schedule)}, context_);
  action.origin = origin_of(expanded);
  if (context_.failed) return action;
  const Effect& effect = action.effect;
  if (table.is_computed("once")) refuse(table.place_of("once"), "`once` can't depend on the run; use `when`");
  if (effect.verb == Verb::move_to && !effect.position && !effect.angle)
    refuse(table.at, "`move_to` needs `position` or `angle`");
  if (effect.values != nullptr && Table(*effect.values, "`values`").entries.empty())
    refuse(effect.values->at, "`values` is empty");
  if (effect.verb == Verb::spawn) read_spawn(effect, table);
  context_.deferred = nullptr;
  action.target_kinds = kinds_acted_on(effect);
  if (action.on_table != nullptr) {
    Table on(*action.on_table, "`on`");
    read_table(on, {part_of(action.on.emplace())}, context_);
    if (!context_.failed) check_filter(*action.on, on, action.origin);
  }
  check_schedule(action.schedule, table);
  check_box2d_rules(action, table, scene_);
  const bool fires_only_at_start = !action.schedule.given() && !action.when && !action.on;
  if (fires_only_at_start) action.schedule.at = {{start}};
  if (action.schedule.first() >= scene_.horizon && start == 0 && !action.setup) {
    refuse(table.place_of(action.schedule.at.empty() ? "from" : "at"),
           "this action is due only at the last frame, {}, and no step follows it", scene_.horizon);
  }
  if (action.schedule.last(scene_.horizon) < start)
    refuse(table.at, "this action is due only before frame {}, where the snapshot starts", start);
  if (context_.failed) return action;
  action.compiled = compile_action(action, context_);
  for (const auto& assignment : action.compiled->assignments) computed.push_back(assignment.second);
  if (fires_only_at_start && !action.setup) refuse_reading_input_once(computed, table, scene_);
  checks_.emplace_back(
      table.at, [this, computed, index = scene_.actions.size()] { check_action(scene_.actions[index], computed); });
  return action;
}

// Reads the entity once now, so that its constant values are refused at load and its name is known.
void ScriptReader::read_spawn(const Effect& effect, const Table& table) {
  if (std::ranges::count(std::array{effect.body, effect.joint, effect.character, effect.collider, effect.parts},
                         nullptr) != 4) {
    refuse(table.at, "`spawn` needs exactly one of `body`, `joint`, `character`, `collider` and `instance`");
  }
  if ((effect.collider != nullptr) == effect.target.empty())
    refuse(table.place_of("target"), "a spawned `collider` needs a `target`, and the other kinds take none");
  for (const char* key : {"position", "angle"}) {
    if (effect.parts == nullptr && table.find(key) != nullptr)
      refuse(table.find(key)->key_at, "`{}` goes in the table of what is spawned", key);
  }
  const Indices own = context_.indices;
  for (ExpandedTable& spawned : spawned_tables(effect, context_)) {
    if (effect.parts != nullptr) context_.indices = {};
    read_spawned(std::move(spawned), effect, table);
  }
  context_.indices = own;
}

void ScriptReader::read_spawned(ExpandedTable spawned, const Effect& effect, const Table& table) {
  const Node& written = *spawned.written;
  if (const Node* repeat = written.find("repeat"))
    refuse(repeat->key_at, "`repeat` goes on the [[action]], not on what it spawns");
  EntityReader entities(context_);
  entities.expander.next_name = [](std::string_view kind) { return fmt::format("{}_{}", kind, any_number); };
  spawned = entities.expander.named(std::move(spawned));
  const auto add = [&](Kind kind, const auto& spec) { known_.add(kind, spec.name, spec.tags); };
  if (spawned.kind == &table_kind::character) {
    const auto character = entities.read<Character>(spawned);
    add(Kind::character, character);
    capabilities_.add_spawned(character);
  }
  if (spawned.kind == &table_kind::collider) {
    const auto collider = entities.read<Collider>(spawned);
    add(Kind::collider, collider);
    capabilities_.add_spawned(collider, effect.target, written);
  }
  if (spawned.kind == &table_kind::body) {
    const BodyPlan plan = entities.body(spawned);
    add(Kind::body, plan.body);
    capabilities_.add_spawned(plan, written);
    if (plan.body.break_speed) known_.add_pieces_of(plan.body.name);
    for (const Collider& collider : plan.colliders) add(Kind::collider, collider);
  }
  if (spawned.kind == &table_kind::joint) {
    const auto joint = entities.read<Joint>(spawned);
    add(Kind::joint, joint);
    capabilities_.add_spawned(joint);
    checks_.emplace_back(table.at, [this, joint, keys = spawned.own, has_event = table.find("on") != nullptr] {
      for (const auto& [key, name] : {std::pair("a", joint.a), std::pair("b", joint.b)}) {
        if (!name.empty() && !(has_event && is_event_side(name)))
          known_.check({name}, bits(Kind::body), keys.place_of(key));
      }
      for (const auto& [key, name] : {std::pair("joint_a", joint.joint_a), std::pair("joint_b", joint.joint_b)}) {
        if (!name.empty()) known_.check({name}, bits(Kind::joint), keys.place_of(key));
      }
    });
  }
}

void ScriptReader::check_action(const Action& action, const std::vector<Formula>& computed) {
  const Effect& effect = action.effect;
  const Location at = Table(*action.table, "an action").place_of("target");
  Strings named;
  Strings may_be_it;
  unsigned kinds = 0;
  for (const std::string& pattern : effect.target) {
    if (pattern == "world" && effect.verb == Verb::set && effect.target.size() == 1) continue;
    may_be_it.push_back(is_event_side(pattern) ? "*" : replace_all(pattern, {&any_number, 1}, "*"));
    if (!is_event_side(pattern)) {
      named.push_back(pattern);
    } else if (!action.on || (pattern == "$b" && !has_two_sides(action.on->type))) {
      refuse(at, "`{}` needs an `on` event that has that side", pattern);
    } else {
      kinds |= action.target_kinds != 0 ? action.target_kinds : bits(Kind::body);
    }
  }
  std::vector<Formula> formulas = computed;
  if (effect.verb == Verb::set) {
    const unsigned found = kinds | known_.check(named, all_kinds & ~bits(Kind::query), at);
    check_set(action, (found & action.target_kinds) != 0 ? found & action.target_kinds : found, formulas);
  }
  kinds |= known_.check(named, action.target_kinds, at);
  known_.check(effect.other, action.target_kinds, Table(*action.table, "an action").place_of("other"));
  FormulaContext context{.origin = action.origin, .it_kinds = kinds, .it_selector = may_be_it};
  if (action.on) context.event = action.on->type;
  for (const Formula& formula : formulas) check_formula(formula, context, known_, scene_);
  check_formula(action.when, context, known_, scene_);
}

void ScriptReader::check_set(const Action& action, unsigned kinds, std::vector<Formula>& computed) {
  const Node& values = *action.effect.values;
  EvalContext context(scene_);
  context.indices = action.origin.indices;
  context.in_action = true;
  context.deferred = &computed;
  if (kinds == 0) {
    WorldSettings world;
    read_loosely(values, {part_of(world)}, "the world", context);
  } else if (has(kinds, Kind::body)) {
    Body body;
    Collider first;
    read_loosely(values, parts_of(body, first), "a body", context);
  } else if (has(kinds, Kind::collider)) {
    read_loosely<Collider>(values, "a collider", context);
  } else if (has(kinds, Kind::joint)) {
    read_loosely<Joint>(values, "a joint", context);
  } else if (has(kinds, Kind::area)) {
    read_loosely<Area>(values, "an area", context);
  } else {
    read_loosely<Character>(values, "a character", context);
  }
  const Table table(values, "`values`");
  if (values["material"].text.find('{') == std::string::npos) check_material(values["material"].text, table, scene_);
  if (values["layer"].text.find('{') == std::string::npos) check_layers({values["layer"].text}, table, "layer", scene_);
  for (const std::string& pattern : action.effect.target) {
    const std::vector<Id>& targets = matching(scene_, pattern);
    if (!targets.empty() && has(action.target_kinds, scene_.entries[targets[0] - 1].kind)) try_set(action, targets[0]);
  }
}

// Where no other action could have changed the entity first, the whole change can be judged now.
void ScriptReader::try_set(const Action& action, Id target) {
  const Node& values = *action.effect.values;
  const auto may_interfere = [&](const Action& other) {
    if (other.table == action.table || other.start != action.start) return false;
    constexpr unsigned remakes = bits(Affects::mass, Affects::geometry, Affects::solidity, Affects::other_keys);
    return other.effect.collider != nullptr || other.effect.verb == Verb::destroy ||
           (other.compiled && other.compiled->set &&
            (effects_of(other.compiled->set->whole.entries, all_parts()) & remakes) != 0);
  };
  constexpr std::size_t few = 200;
  if (action.start != 0 || scene_.actions.size() > few || std::ranges::any_of(scene_.actions, may_interfere)) return;
  std::vector<Formula> computed;
  EvalContext context(scene_);
  context.indices = action.origin.indices;
  context.deferred = &computed;
  EntityReader entities(context);
  const Entry& entry = scene_.entries[target - 1];
  if (entry.kind == Kind::joint) {
    Joint joint = scene_.joints[entry.index].spec;
    Table table(values, "a joint");
    entities.change(joint, table);
  } else if (entry.kind == Kind::area) {
    Area area = scene_.areas[entry.index].spec;
    Table table(values, "an area");
    entities.change(area, table);
  } else if (entry.kind != Kind::character) {
    BodyPlan plan = scene_.bodies[entry.index];
    SetTables tables(values);
    Table whole(values, "a collider");
    if (entry.kind == Kind::body) entities.change(plan.body, tables.body);
    for (std::size_t i = 0; i < plan.colliders.size(); ++i) {
      if (entry.kind == Kind::body)
        entities.change(plan.colliders[i], i == 0 ? tables.first_collider : tables.other_colliders);
      if (entry.kind == Kind::collider && entry.owner + 1 + i == target) entities.change(plan.colliders[i], whole);
    }
    if (computed.empty()) check_body(plan.body, colliders_of(plan), scene_, values.at);
  }
}

}  // namespace restep
