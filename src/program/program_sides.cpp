#include "program/program_sides.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/selector.hpp"

namespace restep {

namespace {

Strings or_anything(const Strings& selector) { return selector.empty() ? Strings{"*"} : selector; }

}  // namespace

ProgramSides::ProgramSides(const Scene& scene) {
  for (const Expectation& expectation : scene.expectations) {
    if (!expectation.event || !expectation.has_most_events() ||
        !(is_contact(expectation.event->type) || is_sensor_event(expectation.event->type)))
      continue;
    bounded_.push_back(&expectation);
    for (const Strings* side : {&expectation.event->a, &expectation.event->b}) {
      for (const std::string& pattern : or_anything(*side)) patterns_[pattern];
    }
  }
}

void ProgramSides::note_changes(const RunView& view) {
  if (bounded_.empty()) return;
  const Registry& entities = view.entities;
  for (const Id id : view.changed) {
    if (!entities.exists(id)) continue;
    for (const Id collider : entities.kind(id) == Kind::collider ? std::vector{id} : entities.colliders_of(id)) {
      const Id body = entities.owner(collider);
      note(entities.name(body), view.body(body).motion, entities.get<Collider>(collider).sensor,
           hidden_.contains(collider));
    }
  }
}

void ProgramSides::note(const std::string& body_name, Motion motion, bool is_sensor, bool is_hidden) {
  for (auto& [pattern, seen] : patterns_) {
    if (!pattern_matches(pattern, body_name, {})) continue;
    (is_sensor ? seen.sensor : seen.solid) = true;
    // With no side given, the ground isn't meant.
    if (is_hidden && (pattern != "*" || is_sensor || motion != Motion::fixed)) seen.hidden = body_name;
    seen.dynamic = seen.dynamic || motion == Motion::dynamic;
    seen.dynamic_solid = seen.dynamic_solid || (!is_sensor && motion == Motion::dynamic);
  }
}

std::string ProgramSides::why_never(EventType type, const std::string& own, const Strings& others) const {
  const auto either_has = [&](bool Seen::* trait) {
    return patterns_.at(own).*trait ||
           std::ranges::any_of(others, [&](const std::string& other) { return patterns_.at(other).*trait; });
  };
  if (!patterns_.at(own).solid && !patterns_.at(own).sensor) return fmt::format("`{}` never had a fixture", own);
  if (!is_glob(own) && others == Strings{own}) return fmt::format("both sides are `{}`, and nothing meets itself", own);
  if (is_sensor_event(type)) {
    if (!either_has(&Seen::sensor)) return "neither side was ever a sensor; ask for `event = \"contact_begin\"`";
    return !sensors_need_dynamic_ || either_has(&Seen::dynamic)
               ? ""
               : "neither side was ever dynamic, and Box2D's own sensors need a dynamic body";
  }
  if (!patterns_.at(own).solid) return fmt::format("`{}` was always a sensor; ask for `event = \"sensor_begin\"`", own);
  return either_has(&Seen::dynamic_solid) ? ""
                                          : "neither side was ever dynamic, and only a dynamic body makes contacts";
}

std::string ProgramSides::hidden_side(const EventFilter& filter) const {
  if (!is_sensor_event(filter.type)) return {};
  for (const Strings* side : {&filter.a, &filter.b}) {
    for (const std::string& pattern : or_anything(*side)) {
      if (!patterns_.at(pattern).hidden.empty()) return patterns_.at(pattern).hidden;
    }
  }
  return {};
}

std::vector<Diagnostic> ProgramSides::vacuous_expectations() const {
  std::vector<Diagnostic> errors;
  for (const Expectation* expectation : bounded_) {
    const EventFilter& filter = expectation->event.value();
    if (const std::string body = hidden_side(filter); !body.empty()) {
      errors.push_back(
          error_at(expectation->origin.at, fmt::format("this expectation can't be judged: a shape of `{}` had "
                                                       "`enableSensorEvents` off, so Box2D didn't report its overlaps",
                                                       body)));
      continue;
    }
    if (expectation->least_events() > 0) continue;  // It fails by itself if there can be no event.
    std::string reason;
    for (const bool is_a : {true, false}) {
      for (const std::string& own : is_a ? filter.a : filter.b) {
        if (reason.empty()) reason = why_never(filter.type, own, or_anything(is_a ? filter.b : filter.a));
      }
    }
    if (!reason.empty()) errors.push_back(error_at(expectation->origin.at, "this expectation can't fail: " + reason));
  }
  return errors;
}

}  // namespace restep
