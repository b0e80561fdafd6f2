#include "measure/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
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
  explicit RowScope(const SweepRow& row)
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

// A figure that is unknown meets no requirement.
bool meets(const SweepRow& row, const Strings& requirements) {
  RowScope scope(row);
  try {
    return std::ranges::all_of(requirements,
                               [&](const std::string& text) { return evaluate(parse_expression(text), scope) != 0; });
  } catch (const ExpressionError&) {
    return false;
  }
}

bool beats(const SweepRow& one, const SweepRow& other) {
  const auto is_worse = [&](const AccuracyMetric& metric) {
    return one.accuracy.*metric.value > other.accuracy.*metric.value;
  };
  return one.error.empty() && one.cost.median < other.cost.median && std::ranges::none_of(accuracy_metrics, is_worse);
}

void recommend(SweepReport& report) {
  std::optional<std::size_t>& best = report.recommended;
  for (std::size_t i = 0; i < report.rows.size(); ++i) {
    const SweepRow& row = report.rows[i];
    if (row.expectations_pass() && row.requirements_pass && (!best || row.cost.median < report.rows[*best].cost.median))
      best = i;
  }
  if (best) report.recommended_toml = settings_as_toml(report.rows[*best].settings);
}

}  // namespace

void check_requirements(const Strings& requirements, const Node& settings) {
  RowScope scope({.settings = settings});
  for (const std::string& text : requirements) {
    try {
      any_term(parse_expression(text), [&](const Term& term) {
        scope.check(term);
        return false;
      });
    } catch (const ExpressionError& error) {
      refuse_file("--require " + text, "{}", error.what());
    }
  }
}

void rank_rows(SweepReport& report) {
  for (SweepRow& row : report.rows) {
    if (row.error.empty()) row.cost = cost_of(row.cost.samples);
  }
  for (SweepRow& row : report.rows) {
    if (!row.error.empty()) continue;
    row.pareto = std::ranges::none_of(report.rows, [&](const SweepRow& other) { return beats(other, row); });
    row.requirements_pass = meets(row, report.requirements);
  }
  if (report.shard.count == 1 && report.has_criteria()) recommend(report);
}

}  // namespace restep
