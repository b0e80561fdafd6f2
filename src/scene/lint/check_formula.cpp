#include "scene/lint/check_formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <string>

#include "scene/load/read_game.hpp"
#include "scene/spec/properties.hpp"

namespace restep {

namespace {

const Probe* probe_named(const Term& name, const Scene& scene) {
  const auto found = scene.probe_places.find(name.name);
  return name.op == Term::Op::name && name.property.empty() && found != scene.probe_places.end()
             ? &scene.probes[found->second]
             : nullptr;
}

class FormulaChecker {
 public:
  FormulaChecker(const Formula& formula, const KnownNames& known, Scene& scene)
      : formula_(formula), known_(known), scene_(scene) {}

  void check(const Term& term, const FormulaContext& context) {
    if (term.is_marker()) {
      try {
        EvalContext(scene_).look_up(term);
      } catch (const ExpressionError& error) {
        refuse_expression(formula_, error);
      }
    } else if (term.op == Term::Op::name && term.property.empty()) {
      check_plain_name(term, context);
    } else if (term.op == Term::Op::name) {
      check_property(term, context);
    } else if (term.op == Term::Op::call && term.name != "random") {
      check_call(term, context);
    } else {
      if (term.op == Term::Op::element && !scene_.list_params.contains(term.name))
        fail(term, fmt::format("`{}` isn't a list under [params]", term.name));
      for (const Term& argument : term.arguments) check(argument, context);
    }
  }

 private:
  [[noreturn]] void fail(const Term& term, const std::string& message) const {
    refuse_expression(formula_, ExpressionError(message, term.offset));
  }

  void check_plain_name(const Term& term, const FormulaContext& context) const {
    EvalContext constants(scene_);
    constants.indices = context.origin.indices;
    Strings names{"frame", "t", "dt"};
    const bool is_clock = std::ranges::count(names, term.name) != 0;
    if (constants.is_constant_name(term) && is_clock)
      fail(term, fmt::format("`{}` is both a param and the run's clock; rename the param", term.name));
    if (constants.is_constant_name(term) || is_clock || term.name == "n" || probe_named(term, scene_) != nullptr)
      return;
    if ((!scene_.program && known_.kinds_named(term.name) != 0) || term.name == "it" || term.name == "world") {
      fail(term, fmt::format("`{0}` isn't a number; read one of its properties, as `{0}.PROPERTY`", term.name));
    }
    if (scene_.list_params.contains(term.name))
      fail(term, fmt::format("`{0}` is a list, so write `{0}[0]`", term.name));
    if (scene_.program && !scene_.program->table) return add_game_probe(term.name, formula_.at, scene_);
    for (const auto& param : scene_.params) names.push_back(param.first);
    for (const Probe& probe : scene_.probes) names.push_back(probe.name);
    const bool is_index = term.name == "i" || term.name == "j" || term.name == "k";
    fail(term, fmt::format("`{}` is unknown{}", term.name,
                           is_index ? "; it needs a `repeat` that deep" : did_you_mean(term.name, names)));
  }

  void check_recorded(const Term& term, const std::string& what) const {
    static const Strings unrecorded = split("contacts touching force torque max_penetration max_joint_error", ' ');
    static const Strings in_tables = split("x y angle vx vy omega speed awake exists bodies", ' ');
    if (scene_.program && scene_.program->table && std::ranges::count(in_tables, what) == 0)
      fail(term, fmt::format("`{}` can't be judged: a program's table has only poses and velocities", what));
    if (std::ranges::count(unrecorded, what) != 0)
      fail(term, fmt::format("`{}` can't be judged for a [program], whose solver restep doesn't see into; use contact "
                             "events, or make a scene with `restep record -o FILE.toml`",
                             what));
  }

  void check_property(const Term& term, const FormulaContext& context) const {
    Strings offered;
    if (scene_.program && term.name != "event") check_recorded(term, term.property);
    if (term.name != "world" && term.name != "event" && term.name != "it")
      known_.expect_of_program(term.name, formula_.at);
    if (term.name == "world") {
      offered = world_properties();
    } else if (term.name == "event") {
      if (!context.event) fail(term, "there is no `event` here; an action's `on` or an expectation's `where` has one");
      offered = number_names(*context.event);
    } else {
      const unsigned kinds = term.name == "it" ? context.it_kinds : known_.kinds_named(term.name);
      if (kinds == 0 && term.name == "it")
        fail(term, "there is no `it` here; `each`, an action's values, sum, least and most have one");
      if (kinds == 0)
        fail(term, fmt::format("nothing in the scene is named `{}`{}", term.name, known_.suggest(term.name)));
      if ((kinds & kinds_with(term.property)) != 0) return;
      offered = properties_of(static_cast<Kind>(std::countr_zero(kinds)));
    }
    if (std::ranges::count(offered, term.property) != 0) return;
    const std::string owner = term.name == "event" && context.event ? fmt::format("a {} event", word(*context.event))
                                                                    : fmt::format("`{}`", term.name);
    fail(term, fmt::format("{} has no `{}`; it has {}{}", owner, term.property,
                           offered.empty() ? "no numbers" : join(offered, ", "), did_you_mean(term.property, offered)));
  }

  void check_call(const Term& term, FormulaContext context) {
    if (term.name == "initial" || term.name == "previous") {
      context.event.reset();
      check(term.arguments[0], context);
      scene_.history_calls.push_back({.formula = formula_,
                                      .call = &term,
                                      .origin = context.origin,
                                      .each = reads_it(term) ? context.it_selector : Strings{}});
      return;
    }
    if (scene_.program && term.name == "touching") check_recorded(term, term.name);
    const unsigned wanted = term.name == "touching" ? bits(Kind::body, Kind::collider, Kind::character) : all_kinds;
    for (const Term& argument : term.arguments) {
      if (argument.op != Term::Op::text) {
        check(argument, context);
      } else if (argument.name != "it" || context.it_kinds == 0) {
        context.it_selector = {argument.name};
        const unsigned kinds = known_.check(context.it_selector, wanted, formula_.at);
        if (binds_it(term)) context.it_kinds = kinds;
      }
    }
  }

  const Formula& formula_;
  const KnownNames& known_;
  Scene& scene_;
};

// Returns how long a chain of probes hangs on the term. A value from an earlier frame is still a cycle at frame 0.
int probe_depth(const Probe& probe, const Scene& scene, std::map<const Probe*, int>& depths, int level) {
  constexpr int open = -1;
  const auto [entry, is_new] = depths.try_emplace(&probe, open);
  if (!is_new && entry->second == open) refuse(probe.formula.at, "the probe `{}` depends on itself", probe.name);
  if (is_new && level <= limit::include_depth) {
    int deepest = 0;
    any_term(*probe.formula.term, [&](const Term& term) {
      if (const Probe* other = probe_named(term, scene))
        deepest = std::max(deepest, 1 + probe_depth(*other, scene, depths, level + 1));
      return false;
    });
    entry->second = deepest;
  }
  if (level + std::max(entry->second, 0) > limit::include_depth)
    refuse(probe.formula.at, "probes read each other more than {} deep", limit::include_depth);
  return entry->second;
}

}  // namespace

void check_formula(const Formula& formula, const FormulaContext& context, const KnownNames& known, Scene& scene) {
  if (formula) FormulaChecker(formula, known, scene).check(*formula.term, context);
}

void check_probe_cycles(const Scene& scene) {
  std::map<const Probe*, int> depths;
  for (const Probe& probe : scene.probes) probe_depth(probe, scene, depths, 0);
}

}  // namespace restep
