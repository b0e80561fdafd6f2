#include "report/measure/measurement_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "report/markdown.hpp"
#include "report/measure/sweep_plot.hpp"
#include "report/page.hpp"

namespace restep {

namespace {

std::string percent_of(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string spread_of(const Cost& cost) {
  return cost.samples.size() > 1 ? fmt::format("±{:.1f}%", 100 * cost.spread) : "-";
}

std::string baseline_cell(const BenchRow& row) {
  if (!row.baseline) return "-";
  return fmt::format("{:+.1f}% {}", 100 * row.baseline->change, row.baseline->regressed ? "REGRESSION" : "ok");
}

Strings bench_cells(const BenchRow& row) {
  if (!row.errors.empty()) return {row.scene, "ERROR"};
  const FrameTimes& times = row.frame_times;
  return {row.scene,
          rounded_number(row.cost.median),
          spread_of(row.cost),
          fmt::format("{}/{}", row.cost.outliers, row.cost.samples.size()),
          rounded_number(times.p50),
          rounded_number(times.p99),
          rounded_number(times.worst),
          std::to_string(times.worst_frame),
          std::to_string(row.workload.bodies),
          rounded_number(row.workload.contacts),
          percent_of(row.workload.awake),
          row.digest,
          baseline_cell(row)};
}

std::string remarks_on(const SweepRow& row, const SweepReport& report) {
  Strings remarks;
  if (!row.expectations_pass()) remarks.emplace_back("fails an expectation");
  if (!row.verdict.evidence().left_out.empty()) remarks.emplace_back("leaves out an expectation");
  if (!row.requirements_pass) remarks.emplace_back("misses a requirement");
  if (row.pareto) remarks.emplace_back("pareto");
  if (report.recommended && &report.rows[*report.recommended] == &row) remarks.emplace_back("recommended");
  return row.error.empty() ? join(remarks, ", ") : "broke";
}

void explain_columns(TextGrid& grid) {
  static const std::map<std::string, const char*> meanings{
      {"ms/s", "Milliseconds of computing for each simulated second; the median of the runs."},
      {"spread", "How much the runs' times vary, as a share of their median."},
      {"outliers", "The runs that were far from the others, of all runs."},
      {"p50 ms", "Half of the frames take less than this."},
      {"p99 ms", "99 frames in 100 take less than this."},
      {"worst ms", "The slowest frame. The next column says which it is."},
      {"bodies", "The most bodies at any frame."},
      {"contacts", "The mean number of contacts in a frame."},
      {"awake", "The share of the moving bodies that are awake. Sleeping bodies cost almost nothing."},
      {"digest", "A hash of the whole run. If it changes, so did the work that was timed."},
      {"baseline", "The change in ms/s since the baseline."},
      {"max_penetration", "The deepest overlap of two shapes."},
      {"max_joint_error", "The furthest that a joint was pulled apart."},
      {"energy_gain", "The most energy that appeared from nowhere."},
      {"position_error", "How far bodies stray from the reference run."},
      {"chaos", "How far they stray when the reference is nudged by one bit. A smaller error means nothing."}};
  for (TextGrid::Column& column : grid.columns) {
    if (meanings.contains(column.heading)) column.meaning = meanings.at(column.heading);
  }
}

// For a sweep over one number, as in "params.jump passes for 150, 160". It says nothing of the values between.
std::string passing_values(const SweepReport& report) {
  const auto is_one_number = [](const SweepRow& row) {
    return row.settings.items.size() == 1 && row.settings.items[0].is_number();
  };
  if (report.rows.size() < 2 || !std::ranges::all_of(report.rows, is_one_number)) return "";
  std::set<double> passing;
  for (const SweepRow& row : report.rows) {
    if (row.passes()) passing.insert(row.settings.items[0].number);
  }
  Strings values;
  for (const double value : passing) values.push_back(shortest(value));
  constexpr std::size_t most_named = 30;
  return fmt::format(" Of the values tried, {} passes for {}.", report.rows[0].settings.items[0].key,
                     first_few(values, most_named, ", "));
}

TextGrid sweep_grid(const SweepReport& report) {
  TextGrid grid{.columns = {{"row"}}, .marked = report.recommended};
  const Node keys = report.rows.empty() ? Node() : report.rows.front().settings;
  for (const Node& setting : keys.items) grid.columns.push_back({setting.key});
  grid.columns.insert(grid.columns.end(), {{"ms/s"}, {"spread"}, {"awake"}});
  for (const AccuracyMetric& metric : accuracy_metrics) grid.columns.push_back({metric.name});
  grid.columns.insert(grid.columns.end(), {{"chaos"}, {.heading = "", .is_text = true}});
  for (const SweepRow& row : report.rows) {
    Strings& cells = grid.rows.emplace_back(Strings{std::to_string(row.number)});
    for (const Node& setting : keys.items) cells.push_back(plain_value(row.settings[setting.key]));
    cells.insert(cells.end(), {rounded_number(row.cost.median), spread_of(row.cost),
                               row.error.empty() ? percent_of(row.awake) : "-"});
    for (const AccuracyMetric& metric : accuracy_metrics) cells.push_back(rounded_number(row.accuracy.*metric.value));
    cells.insert(cells.end(), {rounded_number(row.chaos), remarks_on(row, report)});
  }
  explain_columns(grid);
  return grid;
}

Strings sweep_notes(const SweepReport& report) {
  Strings notes;
  for (const SweepRow& row : report.rows) {
    if (!row.expectations_pass())
      notes.push_back(fmt::format("row {}: {}", row.number, row.error.empty() ? row.failed_expectation : row.error));
    for (const std::string& line : row.verdict.evidence().left_out)
      notes.push_back(fmt::format("row {}: {}", row.number, line));
    for (const std::string& missed : row.missed) notes.push_back(fmt::format("row {} misses {}", row.number, missed));
    const std::string note = "the reference run is of no use; choose another with --reference: " + row.reference_error;
    if (!row.reference_error.empty() && std::ranges::count(notes, note) == 0) notes.push_back(note);
  }
  if (report.machines.size() > 1)
    notes.emplace_back("the shards ran on different machines, so their costs can't be compared");
  return notes;
}

std::string conclusion_of(const SweepReport& report) {
  if (report.shard.count > 1)
    return fmt::format("This is shard {}/{}; `restep merge` ranks the whole.", report.shard.index, report.shard.count);
  if (report.ties.size() > 1)
    return fmt::format("Recommended: row {}. Rows {} pass and tie: their costs are within the noise.{}", report.ties[0],
                       fmt::join(report.ties, ", "), passing_values(report));
  if (report.recommended)
    return fmt::format("Recommended: row {}, the cheapest that passes.{}", report.rows[*report.recommended].number,
                       passing_values(report));
  if (std::ranges::none_of(report.rows, &std::string::empty, &SweepRow::error))
    return "No recommendation: every row broke.";
  return report.has_criteria() ? "No recommendation: no row passes every expectation and requirement."
                               : "No recommendation: there is nothing to pass. Add an [[expect]] or a --require.";
}

}  // namespace

MeasurementSummary findings_of(const BenchReport& report) {
  MeasurementSummary findings{.command = "bench", .title = report.machine, .notes = report.notes};
  if (!report.overrides.empty()) findings.title += "; with " + join(report.overrides, ", ");
  std::vector<TextGrid::Column>& columns = findings.grid.columns;
  columns = {{.heading = "scene", .is_text = true}};
  for (const char* heading :
       {"ms/s", "spread", "outliers", "p50 ms", "p99 ms", "worst ms", "at frame", "bodies", "contacts", "awake"})
    columns.push_back({heading});
  columns.push_back({.heading = "digest", .is_text = true});
  if (std::ranges::any_of(report.rows, [](const BenchRow& row) { return row.baseline.has_value(); }))
    columns.push_back({.heading = "baseline", .is_text = true});
  explain_columns(findings.grid);
  Strings slower;
  for (const BenchRow& row : report.rows) {
    findings.grid.rows.push_back(bench_cells(row));
    for (const Diagnostic& error : row.errors)
      findings.notes.push_back(fmt::format("{}: {}", row.scene, error.message));
    if (row.baseline && row.baseline->regressed)
      slower.push_back(fmt::format("{} by {:.1f}%", row.scene, 100 * row.baseline->change));
  }
  if (!slower.empty()) findings.conclusion = fmt::format("Slower than the baseline: {}.", join(slower, ", "));
  return findings;
}

MeasurementSummary findings_of(const SweepReport& report) {
  constexpr std::size_t most_named = 5;
  std::string subject =
      report.scenes.size() <= most_named
          ? join(report.scenes, ", ")
          : fmt::format("{} and {}", report.scenes[0], counted(report.scenes.size() - 1, "other scene"));
  if (!report.conditions.empty()) subject += " with " + join(report.conditions, " ");
  return {.command = "sweep",
          .title = fmt::format("{} against {}, on {}", subject, join(report.reference, ", "),
                               join(report.machines, " and ")),
          .grid = sweep_grid(report),
          .notes = sweep_notes(report),
          .conclusion = conclusion_of(report),
          .toml = report.recommended_toml,
          .plots = plot_sweep(report)};
}

std::string to_text(const MeasurementSummary& findings) {
  std::string text = findings.title + "\n\n" + aligned_table(findings.grid);
  if (!findings.notes.empty()) text += "\n" + join(findings.notes, "\n") + "\n";
  if (!findings.conclusion.empty()) text += "\n" + findings.conclusion + "\n";
  return findings.toml.empty() ? text : text + "\n" + findings.toml;
}

std::string to_markdown(const MeasurementSummary& findings) {
  MarkdownReport report;
  report.add(fmt::format("## restep {}\n\n{}\n\n", findings.command, markdown_text(findings.title)));
  Strings rows = split(trim(markdown_table(findings.grid)), '\n');
  for (std::string& row : rows) row += "\n";
  report.add_items(rows, "row");
  Strings notes;
  for (const std::string& note : findings.notes) notes.push_back("- " + markdown_text(note) + "\n");
  if (!notes.empty()) report.add("\n");
  report.add_items(notes, "note");
  if (!findings.conclusion.empty()) report.add("\n" + markdown_text(findings.conclusion) + "\n");
  // An indented block has no fence that a name could close.
  if (!findings.toml.empty()) report.add("\n    " + replace_all(trim(findings.toml), "\n", "\n    ") + "\n");
  return report.text();
}

std::string to_html(const MeasurementSummary& findings) {
  std::string body = fmt::format("<main>\n<p class=\"brand\">restep {}</p>\n<h2>{}</h2>\n", findings.command,
                                 escape_markup(findings.title));
  if (!findings.conclusion.empty()) {
    body += fmt::format("<section>\n<header><h2>{}</h2></header>\n{}</section>\n", escape_markup(findings.conclusion),
                        findings.toml.empty() ? "" : "<pre>" + escape_markup(findings.toml) + "</pre>\n");
  }
  body += fmt::format("{}<section class=\"figures\">\n{}</section>\n", findings.plots, html_table(findings.grid));
  for (const std::string& note : findings.notes) body += fmt::format("<p>{}</p>\n", escape_markup(note));
  body += "<dl>\n";
  for (const TextGrid::Column& column : findings.grid.columns) {
    if (!column.meaning.empty()) body += fmt::format("<dt>{}</dt><dd>{}</dd>\n", column.heading, column.meaning);
  }
  return to_html(Page{.title = fmt::format("restep {}: {}", findings.command, findings.title),
                      .styles = {"report/styles/document.css", "report/styles/measurement.css"},
                      .body = body + "</dl>\n</main>\n",
                      .script = "report/tables.js"});
}

}  // namespace restep
