#include "report/suite/verdict_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "base/io/files.hpp"
#include "report/markdown.hpp"
#include "report/text_grid.hpp"
#include "results/explanation.hpp"

namespace restep {

namespace {

std::string first_line_of(const SceneResult& result) {
  for (const Diagnostic& diagnostic : result.diagnostics) {
    if (!diagnostic.warning) return diagnostic.message;
  }
  for (const CheckResult& check : result.checks) {
    if (check.verdict.failed() && !check.details.empty()) return check.details[0];
  }
  return result.status();
}

// GitHub takes an annotation's path from the top of the repository, whichever folder the job works in.
std::string path_in_repository(const std::string& path) {
  static const std::string top = [] {
    for (std::string folder = absolute_path("."); folder != "/"; folder = folder_of(folder)) {
      if (path_exists(join_path(folder, ".git"))) return folder;
    }
    const char* workspace = std::getenv("GITHUB_WORKSPACE");
    return workspace != nullptr && is_folder(workspace) ? real_path(workspace) : ".";
  }();
  const std::string relative = relative_path(path, top);
  return relative.starts_with("../") ? path : relative;
}

std::string annotation(const char* level, const std::string& path, int line, const std::string& title,
                       const std::string& message) {
  const auto data = [](const std::string& text) {
    return replace_all(replace_all(replace_all(text, "%", "%25"), "\r", "%0D"), "\n", "%0A");
  };
  const auto property = [&](const std::string& text) {
    return replace_all(replace_all(data(text), ":", "%3A"), ",", "%2C");
  };
  return fmt::format("::{} file={},line={},title={}::{}\n", level, property(path_in_repository(path)),
                     std::max(line, 1), property(title), data(message));
}

}  // namespace

std::string failed_checks(const SceneResult& result) {
  Strings names;
  for (const CheckResult& check : result.checks) {
    if (check.verdict.failed()) names.push_back(word(check.check));
  }
  return join(names, ", ");
}

std::string status_label(const SceneResult& result) {
  if (result.is_skipped()) return "SKIP";
  if (result.exit == Exit::ok) return result.recorded ? "UPDATED" : "PASS";
  return result.exit == Exit::failed ? "FAIL" : "ERROR";
}

std::string report_of(const SceneResult& result) {
  Strings lines;
  for (const Diagnostic& diagnostic : result.diagnostics) {
    for (std::string& line : split(trim(to_text(diagnostic)), '\n')) lines.push_back(std::move(line));
  }
  const bool several =
      std::ranges::count_if(result.checks, [](const CheckResult& check) { return !check.details.empty(); }) > 1;
  for (const CheckResult& check : result.checks) {
    if (several && !check.details.empty()) lines.push_back(word(check.check) + ":");
    for (const std::string& line : check.details) lines.push_back(several ? "  " + line : line);
    if (!check.details.empty()) continue;  // They say what was left out.
    for (const std::string& line : check.verdict.evidence().left_out) lines.push_back(word(check.check) + ": " + line);
  }
  if (!result.skip.empty()) lines.push_back("skipped: " + result.skip);
  if (result.exit != Exit::ok && !result.reproduce.empty()) lines.push_back(labelled("reproduce", result.reproduce));
  return lines.empty() ? "" : fmt::format("  {}\n", join(lines, "\n  "));
}

std::string totals_of(const SuiteResult& suite) {
  std::string text = fmt::format("{} passed, {} failed", suite.passed(), suite.failed());
  if (const auto recorded = std::ranges::count_if(suite.scenes, &SceneResult::recorded); recorded > 0)
    text += fmt::format(", {} updated", recorded);
  if (suite.skipped() > 0) text += fmt::format(", {} skipped", suite.skipped());
  if (suite.has_judged_nothing()) text += ", so nothing was judged";
  if (suite.not_run > 0) text += fmt::format(", {} not run", suite.not_run);
  if (!suite.orphans.empty()) text += fmt::format(", {} with no scene", counted(suite.orphans.size(), "golden"));
  return suite.shard.count > 1 ? fmt::format("{} (shard {}/{})", text, suite.shard.index, suite.shard.count) : text;
}

std::string shared_mistakes(const SceneResult& result) {
  std::string text;
  for (const Diagnostic& diagnostic : result.diagnostics) {
    if (diagnostic.warning) continue;
    if (result.exit != Exit::bad_input || diagnostic.path == result.path) return {};
    text += to_text(diagnostic);
  }
  return text;
}

std::string list_of_failures(const SuiteResult& suite) {
  std::map<std::string, std::uint64_t> sharers;
  for (const SceneResult& result : suite.scenes) ++sharers[shared_mistakes(result)];
  std::string text;
  for (const SceneResult& result : suite.scenes) {
    const std::string shared = shared_mistakes(result);
    const std::uint64_t count = shared.empty() ? 1 : std::exchange(sharers[shared], 0);
    if (result.exit == Exit::ok || count == 0) continue;
    const std::string others = count > 1 ? fmt::format(" and {} more", count - 1) : "";
    text += fmt::format("  {}{}: {}\n", result.scene, others,
                        split(shared.empty() ? first_line_of(result) : shared, '\n')[0]);
  }
  return text.empty() ? text : "\nFailed:\n" + text;
}

Strings left_out_lines(const SuiteResult& suite) {
  Strings lines;
  for (const SceneResult& result : suite.scenes) {
    for (const std::string& line : result.left_out()) lines.push_back(fmt::format("{}: {}", result.scene, line));
  }
  return lines;
}

std::string slowest_scenes(const SuiteResult& suite, std::size_t count) {
  std::vector<std::pair<double, std::string>> times;
  for (const SceneResult& result : suite.scenes) times.emplace_back(result.seconds, result.scene);
  std::ranges::sort(times, std::greater<>());
  std::string text = "\nSlowest:\n";
  for (std::size_t i = 0; i < std::min(count, times.size()); ++i)
    text += fmt::format("  {:7.3f} s  {}\n", times[i].first, times[i].second);
  return text;
}

std::string orphan_message(const SuiteResult& suite, const std::string& golden) {
  return fmt::format("{} is an orphaned golden, with no scene; delete it with `{}`, or bring the scene back", golden,
                     suite.prune);
}

std::string to_junit(const SuiteResult& suite) {
  std::string cases;
  double seconds = 0;
  const auto add = [&](const std::string& name, double time, const std::string& inner) {
    cases += fmt::format("    <testcase classname=\"restep\" name=\"{0}\" time=\"{1:.3f}\"{2}\n", escape_markup(name),
                         time, inner.empty() ? "/>" : ">\n      " + inner + "\n    </testcase>");
    seconds += time;
  };
  for (const SceneResult& result : suite.scenes) {
    const std::string problem =
        fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", result.exit == Exit::failed ? "failure" : "error",
                    result.exit == Exit::failed ? failed_checks(result) : "error", escape_markup(first_line_of(result)),
                    escape_markup(report_of(result)));
    const std::string left_out = escape_markup(join(result.left_out(), "\n"));
    if (result.exit != Exit::ok) {
      add(result.scene, result.seconds, problem);
    } else if (result.is_skipped()) {
      add(result.scene, result.seconds, fmt::format(R"(<skipped message="{}"/>)", left_out));
    } else {
      add(result.scene, result.seconds, left_out.empty() ? "" : "<system-out>" + left_out + "</system-out>");
    }
  }
  for (const std::string& orphan : suite.orphans)
    add(orphan, 0,
        fmt::format(R"(<failure type="orphan" message="{}"/>)", escape_markup(orphan_message(suite, orphan))));
  const std::size_t empty = suite.has_judged_nothing() ? 1 : 0;
  if (empty != 0) add("the suite", 0, R"(<error type="error" message="no check had anything to judge"/>)");
  const auto failures = static_cast<std::size_t>(std::ranges::count(suite.scenes, Exit::failed, &SceneResult::exit));
  const std::string counts = fmt::format(R"(name="restep" tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                                         suite.scenes.size() + suite.orphans.size() + empty,
                                         failures + suite.orphans.size(), suite.failed() - failures + empty, seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} skipped=\"{2}\">\n{1}  "
      "</testsuite>\n</testsuites>\n",
      counts, cases, suite.skipped());
}

std::string to_markdown(const SuiteResult& suite) {
  MarkdownReport report;
  report.add(fmt::format("## restep: {}\n", totals_of(suite)));
  Strings failures;
  for (const SceneResult& result : suite.scenes) {
    if (result.exit == Exit::ok) continue;
    // An indented block has no fence that a name could close.
    failures.push_back(fmt::format("\n### {} {}\n\n  {}\n", status_label(result), markdown_text(result.scene),
                                   replace_all(report_of(result), "\n  ", "\n    ")));
  }
  for (const std::string& orphan : suite.orphans)
    failures.push_back(fmt::format("\n{}\n", markdown_text(orphan_message(suite, orphan))));
  report.add_items(failures, "failure");
  Strings left_out = left_out_lines(suite);
  for (std::string& line : left_out) line = "- " + markdown_text(line) + "\n";
  if (!left_out.empty()) report.add("\n### Skipped or left out\n\n");
  report.add_items(left_out, "line");
  report.add(
      "\n<details><summary>All scenes</summary>\n\n| Scene | Status | Failed checks | Digest |\n|---|---|---|---|\n");
  Strings rows;
  for (const SceneResult& result : suite.scenes)
    rows.push_back(fmt::format("| {} | {} | {} | {} |\n", markdown_text(result.scene), result.status(),
                               failed_checks(result), result.digest));
  report.add_items(rows, "row");
  report.add("\n</details>\n");
  return report.text();
}

std::string to_annotations(const SuiteResult& suite) {
  std::string text;
  for (const SceneResult& result : suite.scenes) {
    for (const Diagnostic& d : result.diagnostics)
      text +=
          annotation(d.warning ? "warning" : "error", d.line > 0 ? d.path : result.path, d.line, "restep", d.message);
    if (const Strings left_out = result.left_out(); !left_out.empty())
      text += annotation("notice", result.path, 1, "restep", join(left_out, "\n"));
    for (const CheckResult& check : result.checks) {
      if (check.verdict.failed() && !check.details.empty())
        text += annotation("error", result.path, check.line, "restep " + word(check.check), join(check.details, "\n"));
    }
  }
  for (const std::string& orphan : suite.orphans)
    text += annotation("error", orphan, 1, "restep", orphan_message(suite, orphan));
  return text;
}

}  // namespace restep
