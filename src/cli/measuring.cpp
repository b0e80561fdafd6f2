#include "cli/measuring.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/io/output_file.hpp"
#include "base/json.hpp"
#include "importers/level.hpp"
#include "process/worker_pool.hpp"
#include "report/measure/measurement_json.hpp"
#include "report/measure/measurement_text.hpp"

namespace restep {

namespace {

template <class Report>
void publish(const Report& report, const MeasurementReports& files) {
  const MeasurementSummary findings = findings_of(report);
  (std::ranges::count(files.paths(), "-") != 0 ? print_stderr : print)(to_text(findings));
  if (!files.json.empty()) write_file(files.json, to_json(to_node(report)));
  if (!files.csv.empty()) write_file(files.csv, to_csv(report));
  if (!files.markdown.empty()) write_file(files.markdown, to_markdown(findings));
  if (!files.html.empty()) write_file(files.html, to_html(findings));
}

}  // namespace

Options MeasurementReports::options() {
  return {{.names = "--json",
           .value = "FILE",
           .slot = &json,
           .help = "Write the report as JSON, with every sample; - is standard output"},
          {.names = "--csv", .value = "FILE", .slot = &csv, .help = "Write it as CSV"},
          {.names = "--markdown", .value = "FILE", .slot = &markdown, .help = "Write it as Markdown"},
          {.names = "--html", .value = "FILE", .slot = &html, .help = "Write it as a page"}};
}

Exit MeasurementReports::finish(const BenchReport& report) const {
  Exit highest = Exit::ok;
  for (const BenchRow& row : report.rows) {
    print_diagnostics(row.errors);
    highest = std::max(highest, row.exit);
  }
  publish(report, *this);
  return highest;
}

Exit MeasurementReports::finish(const SweepReport& report) const {
  publish(report, *this);
  if (report.shard.count > 1 || report.recommended) return Exit::ok;
  if (std::ranges::none_of(report.rows, &std::string::empty, &SweepRow::error)) return Exit::broke;
  return report.has_criteria() ? Exit::failed : Exit::ok;
}

Option runs_option(std::optional<std::int64_t>& runs, std::int64_t usual) {
  return {.names = "--runs",
          .value = "N",
          .slot = &runs,
          .help = fmt::format("Timed runs of each (default: {})", usual),
          .low = 1,
          .high = 100'000};
}

TrialRunner runner_for(Progress& progress, std::optional<double> timeout) {
  return {.read_level = read_level,
          .timeout = timeout.value_or(default_timeout),
          .ran = [&progress, done = std::uint64_t{0}]() mutable { progress.show(++done); }};
}

}  // namespace restep
