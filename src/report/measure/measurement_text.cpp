#include "report/measure/measurement_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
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
          row.digest};
}

std::string verdict_on(const SweepRow& row, const SweepReport& report) {
  if (!row.error.empty()) return "broke";
  Strings words;
  if (!row.expectations_pass())
    words.emplace_back(row.verdict.failed() ? "fails an expectation" : "judges no expectation");
  if (!row.requirements_pass) words.emplace_back("misses a requirement");
  const bool is_judged = row.verdict.passed() || !report.requirements.empty();
  if (report.recommended && &report.rows[*report.recommended] == &row) {
    words.emplace_back("recommended");
  } else if (words.empty()) {
    words.emplace_back(is_judged ? "passes" : "-");
  }
  if (!row.verdict.evidence().left_out.empty()) words.emplace_back("leaves out an expectation");
  return join(words, ", ");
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
      {"pareto", "No other row is both cheaper and no worse in each of the errors."},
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
  TextGrid grid{.rows = std::vector<Strings>(report.rows.size()), .marked = report.recommended};
  const auto add_column = [&](TextGrid::Column column, const auto& cell_of) {
    grid.columns.push_back(std::move(column));
    for (std::size_t i = 0; i < report.rows.size(); ++i) grid.rows[i].push_back(cell_of(report.rows[i]));
  };
  const auto is_asked = [&](const std::string& name) { return std::ranges::count(report.asked_names, name) != 0; };
  // A figure that no row has is left out. The terminal shows one that was asked about, or that `matters`.
  const auto add_figure = [&](const std::string& name, bool matters, const auto& value_of) {
    if (std::ranges::all_of(report.rows, [&](const SweepRow& row) { return std::isnan(value_of(row)); })) return;
    add_column({.heading = name, .is_detail = !matters && !is_asked(name)},
               [&](const SweepRow& row) { return rounded_number(value_of(row)); });
  };
  const auto any_row = [&](const auto& test) { return std::ranges::any_of(report.rows, test); };
  add_column({"row"}, [](const SweepRow& row) { return std::to_string(row.number); });
  add_column({.heading = "verdict", .is_text = true}, [&](const SweepRow& row) { return verdict_on(row, report); });
  const Node keys = report.rows.empty() ? Node() : report.rows.front().settings;
  for (const Node& setting : keys.items)
    add_column({setting.key}, [&](const SweepRow& row) { return plain_value(row.settings[setting.key]); });
  add_figure("objective", true, [](const SweepRow& row) { return row.objective; });
  for (const std::string& name : report.value_names) {
    add_figure(value_column(name), true,
               [&](const SweepRow& row) { return row.values[name].is_number() ? row.values[name].number : NAN; });
  }
  const bool is_timed = any_row([](const SweepRow& row) { return !row.cost.samples.empty(); });
  add_figure("ms/s", true, [](const SweepRow& row) { return row.cost.median; });
  if (is_timed) add_column({"spread"}, [](const SweepRow& row) { return spread_of(row.cost); });
  const bool is_cheap_by_sleep = is_timed && any_row([](const SweepRow& row) { return row.awake < 0.995; });
  add_column({.heading = "awake", .is_detail = !is_cheap_by_sleep && !is_asked("awake")},
             [](const SweepRow& row) { return row.error.empty() ? percent_of(row.awake) : "-"; });
  for (const AccuracyMetric& metric : accuracy_metrics) {
    const bool matters = report.objective.empty() && metric.value != &Accuracy::energy_gain &&
                         any_row([&](const SweepRow& row) { return row.accuracy.*metric.value > 0; });
    add_figure(metric.name, matters, [&](const SweepRow& row) { return row.accuracy.*metric.value; });
  }
  add_figure("chaos", false, [](const SweepRow& row) { return row.chaos; });
  if (is_timed)
    add_column({.heading = "pareto", .is_text = true, .is_detail = !is_asked("pareto")},
               [](const SweepRow& row) { return row.pareto ? "yes" : "no"; });
  for (std::size_t i = 0; i < report.rows.size(); ++i) {
    if (!report.rows[i].passes()) grid.failing.insert(i);
  }
  explain_columns(grid);
  return grid;
}

Strings sweep_notes(const SweepReport& report) {
  Strings notes;
  for (const SweepRow& row : report.rows) {
    Strings failures;
    for (const SceneFigures& scene : row.scenes) {
      if (!scene.failed_expectation.empty()) failures.push_back(scene.failed_expectation);
    }
    if (failures.empty() && !row.expectations_pass())
      failures = {row.error.empty() ? row.failed_expectation : row.error};
    for (const std::string& failure : failures) notes.push_back(fmt::format("row {}: {}", row.number, failure));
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
  if (report.recommended && !report.objective.empty()) {
    const SweepRow& best = report.rows[*report.recommended];
    return fmt::format("Recommended: row {}, with the {} {} of those that pass, {:.4g}.{}", best.number,
                       report.maximizes ? "greatest" : "least", report.objective, best.objective,
                       report.ties.size() > 1 ? fmt::format(" Rows {} tie.", fmt::join(report.ties, ", ")) : "");
  }
  if (report.ties.size() > 1)
    return fmt::format("Recommended: row {}. Rows {} pass and tie: their costs are within the noise.{}", report.ties[0],
                       fmt::join(report.ties, ", "), passing_values(report));
  if (report.recommended)
    return fmt::format("Recommended: row {}, the cheapest that passes.{}", report.rows[*report.recommended].number,
                       passing_values(report));
  if (std::ranges::none_of(report.rows, &std::string::empty, &SweepRow::error))
    return "No recommendation: every row broke.";
  return report.has_criteria()
             ? "No recommendation: no row passes every expectation and requirement."
             : "No recommendation: there is nothing to pass. Add an [[expect]], a --require or a --minimize.";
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
  const auto compared =
      std::ranges::count_if(report.rows, [](const BenchRow& row) { return row.baseline.has_value(); });
  if (compared > 0) columns.insert(columns.begin() + 1, {.heading = "baseline", .is_text = true});
  explain_columns(findings.grid);
  Strings slower;
  for (const BenchRow& row : report.rows) {
    if (row.exit != Exit::ok) findings.grid.failing.insert(findings.grid.rows.size());
    Strings& cells = findings.grid.rows.emplace_back(bench_cells(row));
    if (compared > 0 && row.errors.empty()) cells.insert(cells.begin() + 1, baseline_cell(row));
    for (const Diagnostic& error : row.errors)
      findings.notes.push_back(fmt::format("{}: {}", row.scene, error.message));
    if (row.baseline && row.baseline->regressed)
      slower.push_back(fmt::format("{} by {:.1f}%", row.scene, 100 * row.baseline->change));
  }
  if (compared > 0)
    findings.conclusion = fmt::format("No regression in the {} compared with the baseline.",
                                      counted(static_cast<std::uint64_t>(compared), "scene"));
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
  if (!report.reference.empty()) subject += " against " + join(report.reference, ", ");
  return {.command = "sweep",
          .title = fmt::format("{}, on {}", subject, join(report.machines, " and ")),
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
