#include "cli/suite_reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "base/io/output_file.hpp"
#include "base/json.hpp"
#include "cli/terminal.hpp"
#include "report/suite/verdict_json.hpp"
#include "report/suite/verdict_text.hpp"

namespace restep {

Options SuiteReports::options() {
  return {
      {.names = "--json", .value = "FILE", .slot = &json, .help = "Write the report as JSON; - is standard output"},
      {.names = "--junit", .value = "FILE", .slot = &junit, .help = "Write it as JUnit XML"},
      {.names = "--markdown", .value = "FILE", .slot = &markdown, .help = "Write it as Markdown, for a job summary"}};
}

void SuiteReports::say(std::string_view text) {
  try {
    (std::ranges::count(paths(), "-") != 0 ? print_stderr : print)(text);
  } catch (const Error& error) {
    print_failure_ = error;
  }
}

void SuiteReports::print_scene(const SceneResult& result) {
  if (quiet && result.exit == Exit::ok) return;
  if (const std::string shared = shared_mistakes(result); !shared.empty() && !shown_mistakes_.insert(shared).second)
    return;
  const Color passing = result.recorded || result.is_skipped() ? Color::yellow : Color::green;
  const std::string checks = failed_checks(result);
  say(fmt::format("{} {}{}{}\n{}", paint(status_label(result), result.exit == Exit::ok ? passing : Color::red),
                  result.scene, checks.empty() ? "" : "  ", checks, report_of(result)));
}

void SuiteReports::finish(const SuiteResult& suite) {
  for (const std::string& orphan : suite.orphans)
    say(fmt::format("{} {}\n", paint("FAIL", Color::red), orphan_message(suite, orphan)));
  if (environment_says("GITHUB_ACTIONS")) say(to_annotations(suite));
  if (durations) say(slowest_scenes(suite, static_cast<std::size_t>(*durations)));
  // A full report has said these under each scene.
  if (const Strings lines = left_out_lines(suite); quiet && !lines.empty())
    say(fmt::format("\nSkipped or left out:\n  {}\n", join(lines, "\n  ")));
  if (suite.scenes.size() > 1) say(list_of_failures(suite));
  if (const auto pending = std::ranges::count_if(suite.scenes, &SceneResult::pending); pending > 0) {
    say(fmt::format("{} to look at with `{}`, or to take with `{}`\n",
                    counted(static_cast<std::uint64_t>(pending), "new golden"), suite.review, suite.accept));
  }
  say(totals_of(suite) + "\n");
  if (!json.empty()) write_file(json, to_json(to_node(suite)));
  if (!junit.empty()) write_file(junit, to_junit(suite));
  if (!markdown.empty()) write_file(markdown, to_markdown(suite));
  if (print_failure_) throw Error(*print_failure_);
}

}  // namespace restep
