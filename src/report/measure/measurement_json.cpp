#include "report/measure/measurement_json.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "report/json_members.hpp"
#include "report/suite/verdict_json.hpp"
#include "report/text_grid.hpp"

namespace restep {

namespace {

void add_cost(Node& row, const Cost& cost) {
  row.set("ms_per_second", cost.median);
  row.set("spread", cost.spread);
  row.set("outliers", cost.outliers);
}

Node with_samples(Node row, const Cost& cost) {
  row.set("samples", Node::list({cost.samples.begin(), cost.samples.end()}));
  return row;
}

// Flat, as the CSV has it.
Node bench_fields(const BenchRow& row) {
  const bool ran = row.errors.empty();
  const auto if_known = [](bool known, Node value) { return known ? std::move(value) : Node(); };
  const char* status = row.exit == Exit::ok ? "pass" : "fail";
  Node fields = Node::table({{"scene", row.scene},
                             {"status", ran ? status : "error"},
                             {"digest", text_or_null(row.digest)},
                             {"frames", if_known(ran, row.frames)},
                             {"bodies", if_known(ran, row.workload.bodies)},
                             {"contacts", row.workload.contacts},
                             {"awake", row.workload.awake}});
  add_cost(fields, row.cost);
  fields.set("frame_ms_p50", row.frame_times.p50);
  fields.set("frame_ms_p99", row.frame_times.p99);
  fields.set("frame_ms_worst", row.frame_times.worst);
  fields.set("worst_frame", if_known(ran, row.frame_times.worst_frame));
  const BaselineChange baseline = row.baseline.value_or(BaselineChange{});
  fields.set("baseline_ms_per_second", if_known(row.baseline.has_value(), baseline.before));
  fields.set("change", if_known(row.baseline.has_value(), baseline.change));
  fields.set("noise", if_known(row.baseline.has_value(), baseline.noise));
  fields.set("same_digest", if_known(row.baseline.has_value(), baseline.same_digest));
  fields.set("error", ran ? Node() : Node(row.errors.front().message));
  return fields;
}

void add_sweep_fields(Node& fields, const SweepRow& row) {
  add_cost(fields, row.cost);
  fields.set("awake", row.awake);
  fields.set("expectations_pass", row.expectations_pass());
  for (const AccuracyMetric& metric : accuracy_metrics) fields.set(metric.name, row.accuracy.*metric.value);
  fields.set("chaos", row.chaos);
  fields.set("pareto", row.pareto);
  fields.set("requirements_pass", row.requirements_pass);
  fields.set("error", text_or_null(row.error));
}

std::vector<double> samples_in(const Node& row) {
  std::vector<double> samples;
  for (const Node& sample : member_of(row, "samples", Node::Type::list).items) {
    if (!sample.is_number() || sample.number <= 0) refuse(row.at, "a sample must be a time above 0");
    samples.push_back(sample.number);
  }
  return samples;
}

Node scene_figures_node(const SceneFigures& figures) {
  Node node = Node::table({{"scene", figures.scene}, {"values", figures.values}});
  for (const AccuracyMetric& metric : accuracy_metrics) node.set(metric.name, figures.accuracy.*metric.value);
  node.set("failed_expectation", text_or_null(figures.failed_expectation));
  return node;
}

Node values_from(const Node& table) {
  Node values = Node::table();
  for (const Node& value : table.items) values.set(value.key, number_or_nan(value));
  return values;
}

SweepRow sweep_row_from(const Node& node) {
  constexpr double large = 1e9;
  SweepRow row{.number = static_cast<std::uint64_t>(whole_of(node, "row", large)),
               .settings = member_of(node, "settings", Node::Type::table),
               .error = node["error"].text,
               .cost = {.samples = samples_in(node)},
               .awake = number_or_nan(node["awake"]),
               .chaos = number_or_nan(node["chaos"]),
               .reference_error = node["reference_error"].text,
               .verdict = verdict_from(node["evidence"], !node["failed_expectation"].text.empty()),
               .expectations = static_cast<std::uint64_t>(whole_of(node, "expectations", large)),
               .failed_expectation = node["failed_expectation"].text};
  for (const AccuracyMetric& metric : accuracy_metrics) row.accuracy.*metric.value = number_or_nan(node[metric.name]);
  row.values = values_from(node["values"]);
  for (const Node& scene : node["scenes"].items) {
    SceneFigures& figures =
        row.scenes.emplace_back(SceneFigures{.scene = scene["scene"].text,
                                             .values = values_from(scene["values"]),
                                             .failed_expectation = scene["failed_expectation"].text});
    for (const AccuracyMetric& metric : accuracy_metrics)
      figures.accuracy.*metric.value = number_or_nan(scene[metric.name]);
  }
  return row;
}

}  // namespace

Node to_node(const BenchReport& report) {
  Node scenes = Node::list();
  for (const BenchRow& row : report.rows) scenes.items.push_back(with_samples(bench_fields(row), row.cost));
  return Node::table({{"machine", report.machine},
                      {"set", list_of(report.overrides)},
                      {"scenes", scenes},
                      {"notes", list_of(report.notes)}});
}

Node to_node(const SweepReport& report) {
  Node rows = Node::list();
  for (const SweepRow& row : report.rows) {
    Node fields = Node::table({{"row", row.number}, {"settings", row.settings}});
    add_sweep_fields(fields, row);
    fields.set("objective", row.objective);
    fields.set("values", row.values);
    Node& scenes = fields.set("scenes", Node::list());
    for (const SceneFigures& figures : row.scenes) scenes.items.push_back(scene_figures_node(figures));
    fields.set("expectations", row.expectations);
    fields.set("evidence", to_node(row.verdict.evidence()));
    fields.set("failed_expectation", text_or_null(row.failed_expectation));
    fields.set("reference_error", text_or_null(row.reference_error));
    rows.items.push_back(with_samples(std::move(fields), row.cost));
  }
  return Node::table({{"rows", rows},
                      {"recommended", report.recommended ? report.rows[*report.recommended].settings : Node()},
                      {"scenes", list_of(report.scenes)},
                      {"reference", list_of(report.reference)},
                      {"require", list_of(report.requirements)},
                      {"minimize", text_or_null(report.maximizes ? "" : report.objective)},
                      {"maximize", text_or_null(report.maximizes ? report.objective : "")},
                      {"value_names", list_of(report.value_names)},
                      {"conditions", list_of(report.conditions)},
                      {"machines", list_of(report.machines)},
                      {"suite", report.suite},
                      {"shard", to_node(report.shard)}});
}

std::string to_csv(const BenchReport& report) {
  std::vector<Node> rows;
  rows.reserve(report.rows.size());
  for (const BenchRow& row : report.rows) rows.push_back(bench_fields(row));
  return csv_table(rows);
}

std::string to_csv(const SweepReport& report) {
  std::vector<Node> rows;
  for (const SweepRow& row : report.rows) {
    const bool recommended = report.recommended == rows.size();
    Node& fields = rows.emplace_back(row.settings);
    add_sweep_fields(fields, row);
    fields.set("recommended", recommended);
    fields.set("left_out", text_or_null(join(row.verdict.evidence().left_out, "; ")));
    if (!report.objective.empty()) fields.set("objective", row.objective);
    for (const std::string& name : report.value_names) fields.set(value_column(name), row.values[name]);
  }
  return csv_table(rows);
}

BenchReport bench_from(const Node& report) {
  if (!report["machine"].is_text()) refuse(report.at, "a baseline is what `restep bench --json` wrote; this isn't");
  BenchReport bench{.machine = report["machine"].text};
  for (const Node& row : member_of(report, "scenes", Node::Type::list).items) {
    bench.rows.push_back({.scene = member_of(row, "scene", Node::Type::text).text,
                          .digest = row["digest"].text,
                          .cost = {.samples = samples_in(row)}});
  }
  return bench;
}

SweepReport merge_sweeps(const std::vector<Node>& reports) {
  const Node& first = reports.front();
  SweepReport whole{.suite = first["suite"].text,
                    .scenes = texts_of(first["scenes"]),
                    .reference = texts_of(first["reference"]),
                    .requirements = texts_of(first["require"]),
                    .objective = first["minimize"].text + first["maximize"].text,
                    .maximizes = first["maximize"].is_text(),
                    .value_names = texts_of(first["value_names"]),
                    .conditions = texts_of(first["conditions"])};
  for (const Node& report : reports) {
    for (const Node& node : member_of(report, "rows", Node::Type::list).items) {
      const SweepRow& row = whole.rows.emplace_back(sweep_row_from(node));
      if (row.error.empty() && row.cost.samples.empty() && whole.objective.empty())
        refuse(node.at, "this row has neither samples nor an error");
    }
    for (const std::string& machine : texts_of(report["machines"])) {
      if (std::ranges::count(whole.machines, machine) == 0) whole.machines.push_back(machine);
    }
  }
  std::ranges::sort(whole.rows, {}, &SweepRow::number);
  std::ranges::sort(whole.machines);
  return whole;
}

}  // namespace restep
