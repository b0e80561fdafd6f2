#include "driver/runtime_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/hash.hpp"
#include "scene/spec/properties.hpp"

namespace restep {

namespace {

// For Term::Meaning.
struct NameKind {
  static constexpr std::uint8_t unknown = 0, other = 1, frame = 2, time = 3, frame_time = 4, firings = 5, probe = 6,
                                of_it = 7, of_entity = 8;
};

}  // namespace

RuntimeEvalContext::RuntimeEvalContext(RunView& run, const Origin& origin) : EvalContext(run.scene), run_(run) {
  indices = origin.indices;
  subject = origin.subject;
  is_running = true;
}

double RuntimeEvalContext::value_of(const Formula& formula) {
  try {
    return evaluate(*formula.term, *this);
  } catch (const ExpressionError& error) {
    refuse_expression(formula, ExpressionError(error.what() + which_copy(indices), error.offset));
  }
}

void RuntimeEvalContext::find_meaning(const Term& name) const {
  Term::Meaning& meaning = name.meaning = {.kind = NameKind::other};
  if (name.property.empty()) {
    // Whether `i` is a repeat index differs from table to table, so `look_up` asks each time.
    if (param(name) != nullptr || name.name == "pi") return;
    if (name.name == "frame") meaning.kind = NameKind::frame;
    if (name.name == "t") meaning.kind = NameKind::time;
    if (name.name == "dt") meaning.kind = NameKind::frame_time;
    if (name.name == "n") meaning.kind = NameKind::firings;
    if (const auto probe = scene.probe_places.find(name.name); probe != scene.probe_places.end())
      meaning = {.kind = NameKind::probe, .subject = static_cast<std::uint32_t>(probe->second)};
  } else if (name.property != "exists" && kinds_with(name.property) != 0) {
    const auto own = scene.ids.find(name.name);
    if (name.name == "it") meaning = {.kind = NameKind::of_it, .property = property_number(name.property)};
    if (own != scene.ids.end())
      meaning = {.kind = NameKind::of_entity, .subject = own->second, .property = property_number(name.property)};
  }
}

double RuntimeEvalContext::look_up(const Term& name) {
  if (name.meaning.kind == NameKind::unknown) find_meaning(name);
  const auto& [kind, subject_number, property] = name.meaning;
  if (kind == NameKind::frame) return static_cast<double>(run_.frame);
  if (kind == NameKind::time) return run_.time();
  if (kind == NameKind::frame_time) return run_.dt() + run_.step_excess;
  if (kind == NameKind::firings) return static_cast<double>(firings);
  if (kind == NameKind::probe && (name.name.size() > 1 || !is_constant_name(name))) {
    const double value = run_.probes.value(subject_number);
    if (std::isnan(value)) throw MissingSubject(fmt::format("the probe `{}` has no value now", name.name), name.offset);
    return value;
  }
  if (const Id known = kind == NameKind::of_it ? it : subject_number;
      kind >= NameKind::of_it && run_.entities.exists(known))
    return property_of(run_, known, property);
  if (name.property.empty() || name.is_marker()) return EvalContext::look_up(name);
  if (name.name == "world") return world_property(run_, name.property);
  if (name.name == "event" && event != nullptr) {
    const Strings& names = number_names(event->type);
    const auto found = std::ranges::find(names, name.property);
    if (found != names.end()) return event->numbers[static_cast<std::size_t>(found - names.begin())];
  }
  const Id id = name.name == "it" ? it : run_.entities.find(name.name);
  if (name.property == "exists") return run_.entities.exists(id) ? 1 : 0;
  if (!run_.entities.exists(id))
    throw MissingSubject(fmt::format("`{0}` doesn't exist now; ask `{0}.exists` first", name.name), name.offset);
  return property_of(run_, id, name.property);
}

double RuntimeEvalContext::call(const Term& call) {
  if (known_calls == nullptr || reads_it(call)) return compute_call(call);
  const auto known = known_calls->find(&call);
  return known != known_calls->end() ? known->second : known_calls->emplace(&call, compute_call(call)).first->second;
}

double RuntimeEvalContext::compute_call(const Term& call) {
  if (call.name == "random") return EvalContext::call(call);
  if (call.name == "touching") return touching(call) ? 1 : 0;
  if (call.name == "count") {
    const Term& selector = call.arguments[0];
    return static_cast<double>(selector.name == "it" ? selected(selector, all_kinds).size()
                                                     : run_.entities.count(selector.name));
  }
  return binds_it(call) ? fold(call) : history_value(call);
}

std::vector<Id> RuntimeEvalContext::selected(const Term& selector, unsigned kinds) const {
  if (selector.name != "it") return run_.entities.select({selector.name}, kinds);
  return run_.entities.exists(it) && has(kinds, run_.entities.kind(it)) ? std::vector{it} : std::vector<Id>();
}

double RuntimeEvalContext::fold(const Term& call) {
  RuntimeEvalContext inner = *this;
  std::optional<double> result;
  for (const Id id : selected(call.arguments[0], kinds_of_it(call.arguments[1]))) {
    inner.it = id;
    const double value = evaluate(call.arguments[1], inner);
    if (call.name == "sum") {
      result = result.value_or(0) + value;
    } else if (!result || (call.name == "least" ? value < *result : value > *result)) {
      result = value;
    }
  }
  if (!result && call.name != "sum")
    throw MissingSubject(fmt::format("nothing matches `{}` now, so there is no {}", call.arguments[0].name, call.name),
                         call.offset);
  if (!std::isfinite(result.value_or(0))) throw ExpressionError("the sum isn't finite", call.offset);
  return result.value_or(0);
}

bool RuntimeEvalContext::touching(const Term& call) const {
  const Registry& entities = run_.entities;
  const auto is_named = [&](const Term& name, Id id) {
    return name.name == "it" ? id == it : entities.matches(id, {name.name});
  };
  const auto is_other = [&](Id id) { return is_named(call.arguments[1], id); };
  for (const Id id : selected(call.arguments[0], bits(Kind::body, Kind::collider))) {
    const bool whole_body = entities.kind(id) == Kind::body;
    for (const auto& [own, touched] : run_.touching(whole_body ? id : entities.owner(id))) {
      if ((whole_body || own == id) && (is_other(touched) || is_other(entities.owner(touched)))) return true;
    }
  }
  // A character has no contacts, so it touches what it rests against.
  for (std::size_t side = 0; side < 2 && run_.character_count() > 0; ++side) {
    const Term& other = call.arguments[1 - side];
    for (const Id id : selected(call.arguments[side], bits(Kind::character))) {
      if (run_.rests_against(id, [&](Id touched) { return is_named(other, touched); })) return true;
    }
  }
  return false;
}

double RuntimeEvalContext::history_value(const Term& call) {
  if (run_.frame == 0) return evaluate(call.arguments[0], *this);
  const std::optional<double> value = run_.history.earlier(call, indices, it);
  if (!value)
    throw MissingSubject(
        fmt::format("this had no value at {}", call.name == "initial" ? "frame 0" : "the frame before"), call.offset);
  return *value;
}

std::string RuntimeEvalContext::values_in(const Formula& formula) {
  Strings shown;
  const std::function<void(const Term&)> show = [&](const Term& term) {
    if (term.op != Term::Op::name && term.op != Term::Op::call) {
      std::ranges::for_each(term.arguments, show);
      return;
    }
    std::string label = term.full_name();
    if (term.op == Term::Op::call)
      label += fmt::format("({})", term.arguments.size() == 1 && term.arguments[0].arguments.empty()
                                       ? term.arguments[0].full_name()
                                       : "...");
    try {
      label += fmt::format(" = {:.7g}", evaluate(term, *this));
    } catch (const ExpressionError&) {
      label += " has no value";
    }
    if (term.name != "pi" && std::ranges::count(shown, label) == 0) shown.push_back(label);
  };
  show(*formula.term);
  return join(shown, ", ");
}

std::optional<std::pair<Id, Id>> match_event(const EventFilter& filter, const Event& event, RunView& run,
                                             RuntimeEvalContext& context) {
  if (event.type != filter.type) return std::nullopt;
  if (!filter.material.empty()) {
    const std::uint32_t material = material_number(filter.material, run.scene);
    if (event.material_a != material && event.material_b != material) return std::nullopt;
  }
  // A side that was matched by its collider's name is that collider.
  const auto side = [&](const Strings& selector, Id entity, Id collider) {
    if (selector.empty() || run.entities.matches(entity, selector)) return entity;
    // An unnamed collider goes by its body's name.
    if (const Id owner = entity != no_id ? run.entities.owner(entity) : no_id;
        owner != no_id && run.entities.name(owner) == run.entities.name(entity) &&
        run.entities.matches(owner, selector))
      return entity;
    return collider != no_id && run.entities.matches(collider, selector) ? collider : no_id;
  };
  std::pair sides{side(filter.a, event.a, event.collider_a), side(filter.b, event.b, event.collider_b)};
  const auto matched = [&] { return sides.first != no_id && (sides.second != no_id || !has_two_sides(event.type)); };
  if (!matched() && (is_contact(event.type) || is_sensor_event(event.type)))
    sides = {side(filter.a, event.b, event.collider_b), side(filter.b, event.a, event.collider_a)};
  context.event = &event;
  if (!matched() || (filter.where && context.value_of(filter.where) == 0)) return std::nullopt;
  return sides;
}

}  // namespace restep
