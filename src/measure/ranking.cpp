#include "measure/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <string>

#include "expr/expression.hpp"
#include "measure/statistics.hpp"
#include "scene/load/overrides.hpp"

namespace restep {

namespace {

class RowScope : public Scope {
 public:
  // `own` has the values of one of its scenes, which stand in for the row's.
  RowScope(const SweepRow& row, const Strings& value_names, const Node& own = Node::table())
      : values_(Node::table({{"ms_per_second", row.cost.median},
                             {"spread", row.cost.spread},
                             {"awake", row.awake},
                             {"expectations_pass", row.expectations_pass()},
                             {"chaos", row.chaos},
                             {"pareto", row.pareto}})) {
    for (const AccuracyMetric& metric : accuracy_metrics) values_.set(metric.name, row.accuracy.*metric.value);
    for (const Node& setting : row.settings.items) {
      if (setting.is_number() || setting.is_boolean()) values_.set(setting.key, setting);
    }
    for (const std::string& name : value_names) {
      const Node* value = own.find(name) != nullptr ? own.find(name) : row.values.find(name);
      values_.set(value_column(name), value != nullptr ? *value : Node(NAN));
    }
  }

  void check(const Term& term) {
    if (term.op == Term::Op::call) call(term);
    if (term.op == Term::Op::text) throw ExpressionError("a row holds numbers, not text");
    if (term.op != Term::Op::name || term.full_name() == "pi" || values_.find(term.full_name()) != nullptr) return;
    Strings names;
    for (const Node& value : values_.items) names.push_back(value.key);
    const std::string hint = did_you_mean(term.full_name(), names);
    throw ExpressionError(
        fmt::format("a row has no `{}`{}", term.full_name(), hint.empty() ? "; it has " + join(names, ", ") : hint));
  }

  double value_of(const Term& name) const {
    return name.name == "pi" ? std::numbers::pi : values_[name.full_name()].number;
  }

  double look_up(const Term& name) override {
    if (name.full_name() == "pi") return std::numbers::pi;
    const Node& value = values_[name.full_name()];
    if (value.is_null() || std::isnan(value.number)) throw MissingSubject("it is unknown");
    return value.number;
  }
  double call(const Term& call) override {
    throw ExpressionError(fmt::format("`{}` needs a running scene, and a row has none", call.name));
  }

 private:
  Node values_;
};

// Refuses `max_joint_error` alone, which would be true for any error but 0. A varied setting may stand alone, since it
// may be a switch of 0 or 1.
void check_is_condition(const Term& term, const Node& settings) {
  using enum Term::Op;
  if (term.op == logical_and || term.op == logical_or || term.op == choose) {
    for (std::size_t i = term.op == choose ? 1 : 0; i < term.arguments.size(); ++i)
      check_is_condition(term.arguments[i], settings);
    return;
  }
  const auto is_measurement = [&](const Term& part) {
    return part.op == name && part.name != "pareto" && part.name != "expectations_pass" &&
           settings.find(part.full_name()) == nullptr;
  };
  const auto is_test = [](const Term& part) {
    constexpr std::array tests{logical_not, less, less_equal, greater, greater_equal, equal, unequal, near};
    return std::ranges::count(tests, part.op) != 0;
  };
  if (any_term(term, is_measurement) && !any_term(term, is_test))
    throw ExpressionError(
        "a requirement must compare a figure with a limit, in quotes, as in 'max_joint_error < 0.01'");
}

// As in "max_penetration < 0.05 (max_penetration is 0.31)". A figure that is unknown meets no requirement.
Strings missed_by(RowScope& scope, const Strings& requirements) {
  Strings missed;
  for (const std::string& text : requirements) {
    try {
      const Term requirement = parse_expression(text);
      if (evaluate(requirement, scope) != 0) continue;
      Strings figures;
      any_term(requirement, [&](const Term& term) {
        if (term.op == Term::Op::name)
          figures.push_back(fmt::format("{} is {:.3g}", term.full_name(), scope.value_of(term)));
        return false;
      });
      missed.push_back(fmt::format("{} ({})", text, join(figures, ", ")));
    } catch (const ExpressionError& error) {
      missed.push_back(fmt::format("{} ({})", text, error.what()));
    }
  }
  return missed;
}

void find_limits(const Term& term, std::vector<RequiredLimit>& limits) {
  using enum Term::Op;
  const std::vector<Term>& sides = term.arguments;
  if (term.op == logical_and) {
    for (const Term& side : sides) find_limits(side, limits);
  } else if (term.op == less || term.op == less_equal || term.op == greater || term.op == greater_equal) {
    const std::size_t figure = sides[0].op == name ? 0 : 1;
    if (sides[figure].op == name && sides[1 - figure].op == number)
      limits.push_back({.figure = sides[figure].name, .value = sides[1 - figure].number});
  }
}

// Whether two costs differ by less than their timings vary: by two standard deviations, or by 5%.
bool costs_tie(const Cost& cheaper, const Cost& dearer) {
  constexpr double least_noise = 0.05;
  return dearer.median <= cheaper.median * (1 + std::fmax(least_noise, 2 * std::hypot(cheaper.spread, dearer.spread)));
}

bool beats(const SweepRow& one, const SweepRow& other) {
  if (std::isnan(other.cost.median)) return true;  // With no cost, no row is on the front.
  const auto is_worse = [&](const AccuracyMetric& metric) {
    return one.accuracy.*metric.value > other.accuracy.*metric.value;
  };
  return one.error.empty() && one.cost.median < other.cost.median && std::ranges::none_of(accuracy_metrics, is_worse);
}

void recommend(SweepReport& report) {
  const auto score = [&](const SweepRow& row) {
    if (report.objective.empty()) return row.cost.median;
    return report.maximizes ? -row.objective : row.objective;
  };
  const SweepRow* best = nullptr;
  for (const SweepRow& row : report.rows) {
    if (row.passes() && (best == nullptr || score(row) < score(*best))) best = &row;
  }
  if (best == nullptr) return;
  // Among rows that tie, the first is chosen, so that noise doesn't change the answer from run to run.
  for (std::size_t i = 0; i < report.rows.size(); ++i) {
    const SweepRow& row = report.rows[i];
    const bool ties = report.objective.empty() ? costs_tie(best->cost, row.cost) : row.objective == best->objective;
    if (!row.passes() || !ties) continue;
    if (report.ties.empty()) report.recommended = i;
    report.ties.push_back(row.number);
  }
  report.recommended_toml = settings_as_toml(report.rows.at(report.recommended.value()).settings);
}

// Each scene's probes and variables must meet the requirements, and the worst scene gives the objective. A row whose
// objective is unknown can't be ranked, and so doesn't pass.
void judge_row(SweepRow& row, const SweepReport& report) {
  row.missed.clear();
  const auto miss = [&](const std::string& what) {
    if (std::ranges::count(row.missed, what) == 0) row.missed.push_back(what);
  };
  for (std::size_t i = 0; i < std::max<std::size_t>(row.scenes.size(), 1); ++i) {
    RowScope scope(row, report.value_names, row.scenes.empty() ? Node::table() : row.scenes[i].values);
    std::ranges::for_each(missed_by(scope, report.requirements), miss);
    if (report.objective.empty()) continue;
    try {
      const double value = evaluate(parse_expression(report.objective), scope);
      if (i == 0 || (report.maximizes ? value < row.objective : value > row.objective)) row.objective = value;
    } catch (const ExpressionError& error) {
      miss(fmt::format("a value for {} ({})", report.objective, error.what()));
    }
  }
  row.requirements_pass = row.missed.empty();
}

}  // namespace

void check_expressions(SweepReport& report, const Node& settings) {
  RowScope scope({.settings = settings}, report.value_names);
  report.asked_names.clear();
  const auto check = [&](const std::string& option, const std::string& text, bool is_condition) {
    try {
      const Term whole = parse_expression(text);
      any_term(whole, [&](const Term& term) {
        scope.check(term);
        if (term.op == Term::Op::name) report.asked_names.push_back(term.full_name());
        return false;
      });
      if (is_condition) check_is_condition(whole, settings);
      if (!any_term(whole, [](const Term& term) { return term.op == Term::Op::name && term.name != "pi"; }))
        throw ExpressionError("this reads none of a row's figures, so it is the same for every row");
    } catch (const ExpressionError& error) {
      refuse_file(option + " " + text, "{}", error.what());
    }
  };
  for (const std::string& text : report.requirements) check("--require", text, true);
  if (!report.objective.empty()) check(report.maximizes ? "--maximize" : "--minimize", report.objective, false);
}

void rank_rows(SweepReport& report) {
  // `merge` reads the expressions from files, which may have been edited.
  if (!report.rows.empty()) check_expressions(report, report.rows.front().settings);
  for (SweepRow& row : report.rows) {
    if (row.error.empty() && !row.cost.samples.empty()) row.cost = cost_of(row.cost.samples);
  }
  for (SweepRow& row : report.rows) {
    if (!row.error.empty()) continue;
    row.pareto = std::ranges::none_of(report.rows, [&](const SweepRow& other) { return beats(other, row); });
    judge_row(row, report);
  }
  for (const std::string& text : report.requirements) find_limits(parse_expression(text), report.limits);
  if (report.shard.count == 1 && report.has_criteria()) recommend(report);
}

}  // namespace restep
