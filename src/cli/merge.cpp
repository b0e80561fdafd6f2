#include <deque>

#include "base/files.hpp"
#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/suite_reports.hpp"
#include "report/verdict_json.hpp"

namespace restep {

namespace {

struct MergeArguments {
  Strings paths;
  SuiteReports reports;
};

Exit merge(const MergeArguments& given) {
  check_outputs(given.reports.paths(), given.paths);
  std::deque<SourceFile> files;
  std::vector<Node> shards;
  for (const std::string& path : given.paths)
    shards.push_back(parse_json(files.emplace_back(read_text_file(path, std::size_t{1} << 30))));
  check_shards(shards);
  const SuiteResult suite = merge_suites(shards);
  for (const SceneResult& result : suite.scenes) {
    if (result.exit != Exit::ok) given.reports.print_scene(result);
  }
  given.reports.finish(suite);
  return suite.exit();
}

}  // namespace

Command merge_command() {
  const auto given = std::make_shared<MergeArguments>();
  return {
      .name = "merge",
      .summary = "Join the JSON reports of a run's shards",
      .example = "restep merge shard-*.json --junit report.xml",
      .options = Options{{.names = "REPORT", .slot = &given->paths, .help = "Each shard's --json", .required = true}} +
                 given->reports.options(),
      .run = [given] { return merge(*given); }};
}

}  // namespace restep
