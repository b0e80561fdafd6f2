#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "base/io/files.hpp"
#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/suite_reports.hpp"
#include "measure/ranking.hpp"
#include "report/measure/measurement_json.hpp"
#include "report/suite/verdict_json.hpp"

namespace restep {

namespace {

struct MergeArguments {
  Strings paths;
  SuiteReports reports;
  std::string csv;
  std::string html;
};

Exit merge_sweep(MergeArguments& given, const std::vector<Node>& shards) {
  if (!given.reports.junit.empty()) refuse("--junit is for the reports of `restep test`, and these are of a sweep");
  SweepReport report = merge_sweeps(shards);
  rank_rows(report);
  const MeasurementReports files{
      .json = given.reports.json, .csv = given.csv, .markdown = given.reports.markdown, .html = given.html};
  return files.finish(report);
}

Exit merge(MergeArguments& given) {
  Strings outputs = given.reports.paths();
  outputs.insert(outputs.end(), {given.csv, given.html});
  check_outputs(outputs, given.paths);
  std::deque<SourceFile> files;
  std::vector<Node> shards;
  for (const std::string& path : given.paths)
    shards.push_back(parse_json(files.emplace_back(read_text_file(path, std::size_t{1} << 30))));
  check_shards(shards);
  if (shards.front().find("rows") != nullptr) return merge_sweep(given, shards);
  if (!given.csv.empty() || !given.html.empty())
    refuse("--csv and --html are for the reports of a sweep, and these are of `restep test`");
  const SuiteResult suite = merge_suites(shards);
  given.reports.quiet = true;
  for (const SceneResult& result : suite.scenes) given.reports.print_scene(result);
  given.reports.finish(suite);
  return suite.exit();
}

}  // namespace

Command merge_command() {
  const auto given = std::make_shared<MergeArguments>();
  return {
      .name = "merge",
      .summary = "Join the JSON reports of a test's or a sweep's shards",
      .example = "restep merge shard-*.json --junit report.xml",
      .options = Options{{.names = "REPORT", .slot = &given->paths, .help = "Each shard's --json", .required = true}} +
                 given->reports.options() +
                 Options{{.names = "--csv", .value = "FILE", .slot = &given->csv, .help = "Write a sweep as CSV"},
                         {.names = "--html", .value = "FILE", .slot = &given->html, .help = "Write a sweep as a page"}},
      .run = [given] { return merge(*given); }};
}

}  // namespace restep
