#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/hash.hpp"
#include "scene/fields/tables.hpp"
#include "scene/instance/placement.hpp"
#include "scene/load/read_entities.hpp"
#include "scene/spec/properties.hpp"
#include "sim/character/characters.hpp"
#include "sim/life_cycle.hpp"
#include "sim/script/set_values.hpp"

namespace restep {

namespace {

// One firing of one action.
class Firing {
 public:
  Firing(Run& run, const Action& action, RuntimeEvalContext& context, std::pair<Id, Id> sides)
      : run_(run), action_(action), context_(context), sides_(sides) {}

  // Returns whether it fired: a `when` that reads `it` may hold for none of its targets.
  bool fire() {
    const bool when_reads_it = compiled_.when_reads_it;
    const std::uint64_t firing = context_.firing;
    evaluate_keys(compiled_.target);
    const std::uint64_t place = context_.place;
    bool fired = !when_reads_it;
    const bool is_known = run_.entities.exists(compiled_.only_target) &&
                          has(action_.target_kinds, run_.entities.kind(compiled_.only_target));
    const std::vector<Id> selected = is_known ? std::vector<Id>() : targets();
    for (const Id target : is_known ? std::span(&compiled_.only_target, 1) : std::span(selected)) {
      // An earlier target's destruction may have taken this one along.
      if (target != no_id && !run_.entities.exists(target)) continue;
      context_.it = target;
      // The last target's values changed these, and this one's random draws must not depend on that.
      context_.subject = action_.origin.subject;
      context_.place = place;
      context_.firing = target != no_id ? hash_mix(firing, run_.entities.name_hash(target)) : firing;
      if (when_reads_it && context_.value_of(action_.when) == 0) continue;
      evaluate_keys(compiled_.effect);
      act_on(target);
      fired = true;
    }
    return fired;
  }

 private:
  void evaluate_keys(const Table& table) {
    if (table.entries.empty()) return;
    if (!computed_) effect_ = &computed_.emplace(action_.effect);
    refresh_table(table, part_of(*computed_), context_);
  }

  // A side that names a collider stands for its body, unless the action can act on a collider.
  Id side_named(const std::string& pattern, unsigned kinds) const {
    const Id id = pattern == "$a" ? sides_.first : sides_.second;
    if (id == no_id) return id;
    return run_.entities.kind(id) == Kind::collider && !has(kinds, Kind::collider) ? run_.entities.owner(id) : id;
  }

  std::vector<Id> targets() const {
    if (effect_->target.empty() || effect_->target[0] == "world") return {no_id};
    std::vector<Id> ids = run_.entities.select(effect_->target, action_.target_kinds);
    for (const std::string& pattern : effect_->target) {
      const Id side = pattern == "$a" || pattern == "$b" ? side_named(pattern, action_.target_kinds) : no_id;
      if (run_.entities.exists(side) && has(action_.target_kinds, run_.entities.kind(side)) &&
          std::ranges::count(ids, side) == 0)
        ids.push_back(side);
    }
    return ids;
  }

  void act_on(Id target) {
    switch (effect_->verb) {
      case Verb::impulse: return run_.world.apply_impulse(target, effect_->vector, effect_->point, 0);
      case Verb::angular_impulse: return run_.world.apply_impulse(target, {}, std::nullopt, effect_->amount);
      case Verb::force:
      case Verb::torque: {
        const double leverage =
            effect_->point ? cross(*effect_->point - run_.world.body(target).center, effect_->vector) : 0;
        return run_.forces.add({.body = target, .force = effect_->vector, .torque = effect_->amount + leverage});
      }
      case Verb::set: return set_values(run_, target, compiled_.set.value(), context_);
      case Verb::assign: return assign();
      case Verb::move_to: return move_to(target);
      case Verb::spawn: return spawn_all(target);
      case Verb::destroy:
        remove_entity(run_, target, action_.origin.at);
        return run_.events.push_back({.type = EventType::destroy, .a = target});
      case Verb::walk: return run_.characters.walk(target, effect_->amount);
      case Verb::jump: return run_.characters.jump(target, effect_->amount);
      case Verb::launch: return run_.characters.launch(target, effect_->amount);
      case Verb::drive: return run_.characters.drive(target, effect_->vector);
      case Verb::drop_through: return run_.characters.drop_through(target);
      case Verb::contact: return add_contact_rules(target);
      case Verb::pause: return run_.world.pause_next_frame();
      case Verb::skip_block_solver: return run_.world.skip_block_solver();
    }
  }

  void add_contact_rules(Id target) {
    const auto colliders = [&](Id id) {
      return run_.entities.kind(id) == Kind::body ? run_.entities.colliders_of(id) : std::vector{id};
    };
    for (const Id other : run_.entities.select(effect_->other, action_.target_kinds)) {
      for (const Id a : colliders(target)) {
        for (const Id b : colliders(other)) run_.world.add_contact_rule(a, b, *effect_);
      }
    }
  }

  void assign() {
    std::vector<double> values;
    for (const auto& [variable, formula] : compiled_.assignments) {
      context_.place = hash_text(run_.scene.probes[variable].name);
      values.push_back(context_.value_of(formula));
    }
    for (std::size_t i = 0; i < values.size(); ++i) run_.probes.assign(compiled_.assignments[i].first, values[i]);
  }

  void move_to(Id target) {
    const BodyInfo body = run_.world.body(target);
    if (body.motion != Motion::kinematic) {
      refuse(action_.origin.at, "`move_to` needs a kinematic body, and `{}` is {}; use `set` to teleport it",
             run_.entities.name(target), word(body.motion));
    }
    run_.moves.start(target, effect_->position, effect_->angle);
  }

  void spawn_all(Id target) {
    for (const ExpandedTable& table : compiled_.spawn) {
      if (effect_->parts != nullptr) context_.indices = {};
      const Id id = spawn(table, target);
      run_.events.push_back({.type = EventType::spawn, .a = id});
    }
  }

  // Puts a part of an instance where the action says.
  template <class Spec>
  void place(Spec& spec, bool on_world = false) const {
    if (effect_->parts != nullptr)
      Placement(effect_->position.value_or(Vec{}), effect_->angle.value_or(0)).move(part_of(spec), on_world);
  }

  Id spawn(const ExpandedTable& merged, Id target) {
    EntityReader entities(context_);
    entities.expander.next_name = [this](std::string_view kind) { return run_.entities.next_name(kind); };
    ExpandedTable table = entities.expander.named(merged);
    const Location at = table.own.at;
    if (merged.kind == &table_kind::collider)
      return spawn_collider(run_, target, entities.read<Collider>(std::move(table)), at);
    if (merged.kind == &table_kind::body) {
      BodyPlan plan = entities.body(std::move(table));
      place(plan.body);
      return spawn_body(run_, std::move(plan));
    }
    if (merged.kind == &table_kind::character) {
      auto character = entities.read<Character>(std::move(table));
      place(character);
      return spawn_character(run_, std::move(character), at);
    }
    auto joint = entities.read<Joint>(std::move(table));
    place(joint, joint.a.empty());
    for (std::string* name : {&joint.a, &joint.b}) {
      if (action_.on && (*name == "$a" || *name == "$b") && side_named(*name, 0) != no_id)
        *name = run_.entities.name(side_named(*name, 0));
    }
    return spawn_joint(run_, std::move(joint), at);
  }

  Run& run_;
  const Action& action_;
  const CompiledAction& compiled_ = *action_.compiled;
  RuntimeEvalContext& context_;
  std::pair<Id, Id> sides_;
  const Effect* effect_ = &action_.effect;
  std::optional<Effect> computed_;  // A copy, once some of its keys have been evaluated.
};

}  // namespace

// Each firing gets a new context, so that nothing carries over from the last.
void Actions::fire(std::size_t index, const Event* event, std::size_t event_number) {
  const Action& action = run_.scene.actions[index];
  std::uint64_t& firings = firings_[index];
  RuntimeEvalContext context(run_, action.origin);
  context.in_action = true;
  context.firings = firings;
  std::optional<std::pair<Id, Id>> sides = std::pair(no_id, no_id);
  if (event != nullptr && action.on) {
    context.firing = hash_mix(static_cast<std::uint64_t>(run_.frame), event_number);
    sides = match_event(*action.on, *event, run_, context);
  }
  if (!sides || (action.once && firings != 0)) return;
  context.firing = hash_mix(static_cast<std::uint64_t>(run_.frame), firings);
  if (action.when && !action.compiled->when_reads_it && context.value_of(action.when) == 0) return;
  if (!Firing(run_, action, context, *sides).fire()) return;
  ++firings;
  if (just_fired_.empty() || just_fired_.back() != index) just_fired_.push_back(index);
}

void Actions::apply_setup() {
  for (std::size_t i = 0; i < firings_.size(); ++i) {
    if (run_.scene.actions[i].setup) fire(i, nullptr, 0);
  }
}

void Actions::apply(const std::vector<Event>& events) {
  just_fired_.clear();
  if (firings_.empty()) return;
  for (const DueList::Due& due : due_.find(run_.scene.action_agenda, run_.frame, events, run_.entities)) {
    const std::size_t i = due.place;
    const Action& action = run_.scene.actions[i];
    if (action.setup || (action.once && firings_[i] != 0 && !action.on) || run_.frame < action.start ||
        !action.schedule.due(run_.frame))
      continue;
    if (!action.on) fire(i, nullptr, 0);
    for (auto [e, end] = DueList::events_of(due, events.size()); action.on && e < end; ++e) {
      if (events[e].type == action.on->type) fire(i, &events[e], e);
    }
  }
}

}  // namespace restep
