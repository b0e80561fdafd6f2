#include "scene/lint/vacuous.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/selector.hpp"
#include "scene/fields/eval_context.hpp"
#include "scene/spec/properties.hpp"

// What a scene rules out on purpose, by a filter or by `can_sleep`, isn't refused: an expectation then guards that key.

namespace restep {
namespace {

using EntityPart = Capabilities::Part;

// One side of an event or of `touching`.
struct EventSide {
  std::string pattern;  // Empty for any.
  const std::vector<EntityPart>& parts;

  bool can_be(Trait trait) const {
    return std::ranges::any_of(parts, [&](const EntityPart& part) { return has(part.traits, trait); });
  }
  bool can_be(Kind kind, Trait trait) const {
    return std::ranges::any_of(parts,
                               [&](const EntityPart& part) { return part.kind == kind && has(part.traits, trait); });
  }
  std::string shown() const { return pattern.empty() ? "anything" : "`" + pattern + "`"; }
  // The start of a sentence that says what it lacks.
  std::string lacks(const char* what) const {
    return pattern.empty() ? fmt::format("nothing has {}", what) : fmt::format("`{}` doesn't have {}", pattern, what);
  }
};

// In either order.
bool any_pair(const EventSide& a, const EventSide& b,
              const std::function<bool(const EntityPart&, const EntityPart&)>& test) {
  return std::ranges::any_of(a.parts, [&](const EntityPart& first) {
    return std::ranges::any_of(b.parts,
                               [&](const EntityPart& second) { return test(first, second) || test(second, first); });
  });
}

bool can_collide(const EntityPart& a, const EntityPart& b) {
  return has(a.traits, Trait::dynamic) && has(a.traits, Trait::solid) && has(b.traits, Trait::solid);
}

// Each of these returns why it can never happen, or else nothing.

std::string why_never_solid(const EventSide& side) {
  if (side.pattern.empty() || side.can_be(Trait::solid) || side.can_be(Trait::character)) return {};
  if (!side.can_be(Trait::sensor)) return fmt::format("{} has no collider", side.shown());
  return fmt::format("{} is a sensor, which never touches anything; ask for `event = \"sensor_begin\"`", side.shown());
}

std::string why_no_touch(const EventSide& a, const EventSide& b) {
  for (const EventSide* side : {&a, &b}) {
    if (std::string reason = why_never_solid(*side); !reason.empty()) return reason;
  }
  if (a.pattern.empty() || b.pattern.empty() || a.can_be(Trait::character) || b.can_be(Trait::character) ||
      any_pair(a, b, can_collide))
    return {};
  return fmt::format(
      "neither {} nor {} is dynamic, and only a dynamic body makes contacts; use a sensor or a query to find an "
      "overlap",
      a.shown(), b.shown());
}

bool is_only_character(const EventSide& side) {
  return !side.pattern.empty() && side.can_be(Trait::character) && !side.can_be(Trait::solid);
}

std::string why_no_contact(EventType type, const EventSide& a, const EventSide& b) {
  for (const EventSide* side : {&a, &b}) {
    if (!is_only_character(*side)) continue;
    const std::string& other = (side == &a ? b : a).pattern;
    return fmt::format("{} is a character, which has no contact events; write `always = '!touching(\"{}\", \"{}\")'`",
                       side->shown(), side->pattern, other.empty() ? "NAME" : other);
  }
  if (std::string reason = why_no_touch(a, b); !reason.empty()) return reason;
  if (!a.pattern.empty() && !b.pattern.empty() && !any_pair(a, b, can_collide))
    return fmt::format("no dynamic body among {} and {} can collide with the other", a.shown(), b.shown());
  const auto reports = [](const EntityPart& first, const EntityPart& second) {
    return can_collide(first, second) && has(first.traits | second.traits, Trait::force_threshold);
  };
  if (type != EventType::contact_force || any_pair(a, b, reports)) return {};
  return "forces are reported only for a collider with a `force_threshold`, and neither side can have one; add that "
         "key";
}

std::string why_no_overlap(const EventSide& a, const EventSide& b) {
  const auto senses = [](const EntityPart& sensor, const EntityPart& visitor) {
    return has(sensor.traits, Trait::sensor) && has(visitor.traits, Trait::moving) &&
           (visitor.traits & bits(Trait::solid, Trait::character)) != 0;
  };
  if (any_pair(a, b, senses)) return {};
  if (!a.can_be(Trait::sensor) && !b.can_be(Trait::sensor))
    return "neither side is a sensor; add `sensor = true`, or ask for `event = \"contact_begin\"`";
  return "a sensor reports only moving bodies and characters, not static bodies or other sensors, and the other side "
         "is none of those";
}

std::string why_no_hit(const Scene& scene, const Schedule& watched, const std::string& queries,
                       const EventSide& target) {
  const auto is_watched = [&](const Query& query) {
    return (queries.empty() || pattern_matches(queries, query.name, query.tags)) &&
           query.schedule.first() <= watched.last(scene.horizon) &&
           watched.first() <= query.schedule.last(scene.horizon);
  };
  const auto can_hit = [&](const Query& query) {
    const bool is_computed = !query.origin.computed.empty();
    return is_watched(query) &&
           (target.can_be(Trait::solid) || ((query.search.sensors || is_computed) && target.can_be(Trait::sensor)) ||
            ((query.search.characters || is_computed) && target.can_be(Trait::character)));
  };
  if (std::ranges::any_of(scene.queries, can_hit)) return {};
  if (scene.queries.empty()) return "the scene has no [[query]]";
  if (std::ranges::none_of(scene.queries, is_watched)) return "the query doesn't run in the frames that it looks at";
  return fmt::format(
      "the query can't see {}; it sees characters only with `characters = true`, and sensors only with `sensors = "
      "true`",
      target.shown());
}

// The body or character that `name` is, or is a collider of. It is no_id for a pattern, or if anything is spawned.
Id only_body(const Scene& scene, const std::string& name) {
  const auto found = scene.ids.find(name);
  const auto spawns = [](const Action& action) { return action.effect.verb == Verb::spawn; };
  if (found == scene.ids.end() || std::ranges::any_of(scene.actions, spawns)) return no_id;
  const Entry& entry = scene.entries[found->second - 1];
  return entry.kind == Kind::collider ? entry.owner : found->second;
}

std::string why_not_two(const Scene& scene, const EventSide& a, const EventSide& b) {
  const Id body = only_body(scene, a.pattern);
  if (body == no_id || body != only_body(scene, b.pattern)) return {};
  return fmt::format("both sides are `{}`, and nothing meets itself", *scene.entries[body - 1].name);
}

std::string why_no_event(const Scene& scene, const Schedule& watched, EventType type, const EventSide& a,
                         const EventSide& b) {
  if (std::string reason = why_not_two(scene, a, b); !reason.empty() && is_contact(type)) return reason;
  if (!has_two_sides(type) && !a.parts.empty() && !a.can_be(Trait::whole) &&
      (type != EventType::destroy || !a.can_be(Trait::destroyed_alone)))
    return fmt::format("{} is a collider, and this `{}` event would name its body; name the body", a.shown(),
                       word(type));
  switch (type) {
    case EventType::contact_begin:
    case EventType::contact_end:
    case EventType::contact_force: return why_no_contact(type, a, b);
    case EventType::sensor_begin:
    case EventType::sensor_end: return why_no_overlap(a, b);
    case EventType::sleep:
    case EventType::wake:
      return a.can_be(Kind::body, Trait::moving) ? "" : "only dynamic and kinematic bodies sleep and wake";
    case EventType::spawn: return a.can_be(Trait::spawned) ? "" : "no action spawns " + a.shown();
    case EventType::destroy:
      return a.can_be(Trait::destroyed) || a.can_be(Trait::destroyed_alone)
                 ? ""
                 : fmt::format("no action destroys {}; what breaks has a `break` or `joint_break` event", a.shown());
    case EventType::body_break:
      return a.can_be(Kind::body, Trait::breakable) ? "" : a.lacks("a `break_speed`") + ", and only such a body breaks";
    case EventType::joint_break:
      return a.can_be(Kind::joint, Trait::breakable)
                 ? ""
                 : a.lacks("a `break_force` or `break_torque`") + ", and only such a joint breaks";
    case EventType::query_hit: return why_no_hit(scene, watched, a.pattern, b);
  }
  return {};
}

bool can_have_material(const EventSide& side, const std::string& material) {
  return std::ranges::any_of(side.parts, [&](const EntityPart& part) {
    return part.materials.contains(material) || part.materials.contains("*");
  });
}

// Whether time alone makes the condition true.
bool has_timer(const Term& condition, const Scene& scene) {
  if (condition.op == Term::Op::logical_or)
    return std::ranges::any_of(condition.arguments, [&](const Term& side) { return has_timer(side, scene); });
  const auto is_time = [](const Term& term) {
    return term.op == Term::Op::name && (term.name == "t" || term.name == "frame");
  };
  const auto reads_the_play = [&](const Term& term) {
    if (term.op == Term::Op::call) return true;
    return term.op == Term::Op::name && (!term.property.empty() || scene.probe_places.contains(term.name));
  };
  return any_term(condition, is_time) && !any_term(condition, reads_the_play);
}

class VacuityChecker {
 public:
  VacuityChecker(Scene& scene, Capabilities& capabilities) : scene_(scene), capabilities_(capabilities) {}

  void check(const Expectation& expectation) {
    if (expectation.event) return check_event(expectation, *expectation.event);
    refuse_draws(expectation.formula());
    check_formula(expectation.formula(), expectation.each);
  }

  void check_stop_condition(const Formula& condition) {
    refuse_draws(condition);
    check(condition);
    if (scene_.explore && scene_.explore->never_stuck && has_timer(*condition.term, scene_))
      refuse(
          condition.at,
          "with `never_stuck`, this timer would be a way out of every soft lock; end the scene with `frames` instead");
  }

  void check(const Formula& condition) { check_formula(condition, {}); }

 private:
  EventSide side(const std::string& pattern) {
    if (!is_ready_) capabilities_.finish();
    is_ready_ = true;
    return {.pattern = pattern, .parts = capabilities_.parts_matching(pattern)};
  }

  static Strings or_any(const Strings& selector) { return selector.empty() ? Strings{""} : selector; }

  void check_event(const Expectation& expectation, const EventFilter& filter) {
    const Location& at = expectation.origin.at;
    if (filter.where) refuse_draws(filter.where);
    // One that needs an event fails by itself if there can be none.
    if (expectation.least_events() > 0) return;
    if (!expectation.has_most_events())
      refuse(at,
             "this expectation can't fail: any number of events is at least 0; raise `min_count`, or add `max_count`");
    if (!knows_entities_) return;
    if (expectation.schedule.last(scene_.horizon) == 0 && filter.type != EventType::query_hit)
      refuse(at, "this expectation can't fail: it looks only at frame 0, and the first events are in frame 1");
    if (filter.where) check_formula(filter.where, {});
    // Each pattern must have some partner, or it would look guarded and not be.
    for (const bool is_a : {true, false}) {
      for (const std::string& own : or_any(is_a ? filter.a : filter.b)) {
        std::string reason;
        for (const std::string& other : or_any(is_a ? filter.b : filter.a)) {
          reason = why_never(expectation.schedule, filter, side(is_a ? own : other), side(is_a ? other : own));
          if (reason.empty()) break;
        }
        if (!reason.empty()) refuse(at, "this expectation can't fail: {}", reason);
      }
    }
  }

  std::string why_never(const Schedule& watched, const EventFilter& filter, const EventSide& a,
                        const EventSide& b) const {
    std::string reason = why_no_event(scene_, watched, filter.type, a, b);
    if (!reason.empty() || filter.material.empty() || can_have_material(a, filter.material) ||
        can_have_material(b, filter.material))
      return reason;
    return fmt::format("neither side has the material `{}`", filter.material);
  }

  // Outside actions, a call of `random` gives one number for the whole run. It follows the probes that are read.
  void refuse_draws(const Formula& formula) {
    any_term(*formula.term, [&](const Term& term) {
      if (term.op == Term::Op::call && term.name == "random")
        refuse_expression(formula, ExpressionError("`random` gives the same number at every frame here, so this would "
                                                   "test one draw; draw it in [params], or in an `assign` action",
                                                   term.offset));
      const auto probe = scene_.probe_places.find(term.name);
      if (term.op == Term::Op::name && term.property.empty() && probe != scene_.probe_places.end() &&
          scene_.probes[probe->second].role == ProbeRole::formula && searched_for_draws_.insert(term.name).second)
        refuse_draws(scene_.probes[probe->second].formula);
      return false;
    });
  }

  void check_formula(const Formula& formula, const Strings& each) {
    if (knows_entities_) check_term(formula, *formula.term, or_any(each));
  }

  // `its` are the patterns that `it` may stand for. It follows the probes that the term reads.
  void check_term(const Formula& formula, const Term& term, const Strings& its) {
    std::string reason;
    for (const std::string& it : its) {
      reason = why_always_zero(term, it);
      if (reason.empty()) break;
    }
    if (!reason.empty()) {
      refuse_expression(formula, ExpressionError(fmt::format("`{}` is always 0 here, so it checks nothing: {}",
                                                             term.full_name(), reason),
                                                 term.offset));
    }
    if (term.op == Term::Op::name && term.property.empty()) {
      const auto probe = std::ranges::find(scene_.probes, term.name, &Probe::name);
      if (probe != scene_.probes.end() && followed_.insert(probe->name).second) check_formula(probe->formula, {});
    }
    const bool rebinds = binds_it(term) && term.arguments[0].name != "it";
    for (const Term& argument : term.arguments)
      check_term(formula, argument, rebinds ? Strings{term.arguments[0].name} : its);
  }

  std::string why_always_zero(const Term& term, const std::string& it) {
    const auto side_of = [&](const Term& name) { return side(name.name == "it" ? it : name.name); };
    if (term.op == Term::Op::name && term.property == "contacts" && term.name != "world")
      return why_never_solid(side_of(term));
    if (term.op != Term::Op::call || term.name != "touching") return {};
    const std::string reason = why_not_two(scene_, side_of(term.arguments[0]), side_of(term.arguments[1]));
    return reason.empty() ? why_no_touch(side_of(term.arguments[0]), side_of(term.arguments[1])) : reason;
  }

  Scene& scene_;
  Capabilities& capabilities_;
  const bool knows_entities_ = !scene_.program;  // A program's are known only once it has run.
  bool is_ready_ = false;
  std::set<std::string> searched_for_draws_;
  std::set<std::string> followed_;
};

}  // namespace

void refuse_vacuous_checks(Scene& scene, Capabilities& capabilities, Problems& problems) {
  VacuityChecker checker(scene, capabilities);
  for (const Expectation& expectation : scene.expectations) problems.attempt([&] { checker.check(expectation); });

  if (scene.header.stop_when) problems.attempt([&] { checker.check_stop_condition(scene.header.stop_when); });
  // A goal that is never reached, or an action that never fires, passes nothing by itself. So these are only warnings.
  const auto warn_of = [&](const Formula& condition) {
    const auto is_touching = [](const Term& term) { return term.op == Term::Op::call && term.name == "touching"; };
    try {
      if (condition && any_term(*condition.term, is_touching)) checker.check(condition);
    } catch (const Error& error) {
      scene.warnings.emplace_back(error.diagnostics.front()).warning = true;
      return true;
    }
    return false;
  };
  if (scene.explore) {
    for (const NamedGoal& goal : scene.explore->goals) warn_of(goal.condition);
  }
  for (const Node* warned = nullptr; const Action& action : scene.actions) {
    if (action.table != warned && warn_of(action.when)) warned = action.table;
  }
}

}  // namespace restep
