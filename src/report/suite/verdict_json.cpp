#include "report/suite/verdict_json.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "report/json_members.hpp"

namespace restep {

namespace {

Node scene_node(const SceneResult& result) {
  Node checks = Node::table();
  Node evidence = Node::table();
  Node details = Node::table();
  std::optional<Difference> difference;
  for (const CheckResult& check : result.checks) {
    checks.set(word(check.check), word(check.verdict.outcome()));
    evidence.set(word(check.check), to_node(check.verdict.evidence()));
    if (!check.details.empty())
      details.set(word(check.check), Node::table({{"line", check.line}, {"report", list_of(check.details)}}));
    if (!difference) difference = check.difference;
  }
  Node diagnostics = Node::list();
  for (const Diagnostic& d : result.diagnostics) {
    diagnostics.items.push_back(Node::table({{"level", d.warning ? "warning" : "error"},
                                             {"path", d.path},
                                             {"line", d.line},
                                             {"column", d.column},
                                             {"message", d.message},
                                             {"excerpt", d.excerpt},
                                             {"caret", d.caret}}));
  }
  return Node::table({{"scene", result.scene},
                      {"path", result.path},
                      {"status", result.status()},
                      {"digest", text_or_null(result.digest)},
                      {"checks", checks},
                      {"evidence", evidence},
                      {"left_out", list_of(result.left_out())},
                      {"skip", text_or_null(result.skip)},
                      {"difference", to_node(difference)},
                      {"exit", static_cast<int>(result.exit)},
                      {"details", details},
                      {"diagnostics", diagnostics},
                      {"updated", result.recorded},
                      {"reproduce", result.reproduce},
                      {"seconds", std::round(result.seconds * 1e4) / 1e4}});
}

SceneResult scene_from(const Node& node) {
  constexpr double large = 1e9;
  SceneResult result{.scene = member_of(node, "scene", Node::Type::text).text,
                     .path = node["path"].text,
                     .exit = static_cast<Exit>(whole_of(node, "exit", 3)),
                     .digest = node["digest"].text,
                     .skip = node["skip"].text,
                     .recorded = node["updated"].number != 0,
                     .reproduce = node["reproduce"].text,
                     .seconds = node["seconds"].number};
  for (const Node& entry : member_of(node, "checks", Node::Type::table).items) {
    const std::optional<Check> check = from_word<Check>(entry.key);
    const std::optional<Outcome> outcome = from_word<Outcome>(entry.text);
    if (!check || !outcome) refuse(entry.at, "this check or its outcome is unknown");
    const Node& evidence = node["evidence"][entry.key];
    Verdict verdict = verdict_from(evidence, *outcome == Outcome::fail);
    if (*outcome == Outcome::skip) {
      const Strings reasons = verdict.evidence().left_out;
      verdict = reasons.empty() ? Verdict() : Verdict::skip(join(reasons, "; "));
    }
    if (verdict.outcome() != *outcome) refuse(entry.at, "this check's outcome doesn't follow from its `evidence`");
    if (verdict.failed()) result.exit = std::max(result.exit, Exit::failed);
    const Node& details = node["details"][entry.key];
    result.checks.push_back({.check = *check,
                             .verdict = verdict,
                             .details = texts_of(details["report"]),
                             .line = details.is_null() ? 0 : whole_of(details, "line", large)});
  }
  if (const Node& found = node["difference"]; found.is_table() && !result.checks.empty()) {
    result.checks[0].difference = {.frame = whole_of(found, "frame", large),
                                   .body = found["body"].text,
                                   .field = found["field"].text,
                                   .expected = number_or_nan(found["expected"]),
                                   .actual = number_or_nan(found["actual"])};
  }
  for (const Node& d : node["diagnostics"].items) {
    result.diagnostics.push_back({.path = d["path"].text,
                                  .line = whole_of(d, "line", large),
                                  .column = whole_of(d, "column", large),
                                  .message = d["message"].text,
                                  .excerpt = d["excerpt"].text,
                                  .caret = whole_of(d, "caret", 1000),
                                  .warning = d["level"].text == "warning"});
  }
  return result;
}

}  // namespace

Node to_node(const std::optional<Difference>& difference) {
  if (!difference) return {};
  // A body's values are floats, and read as they do in a trajectory.
  const auto number = [&](double value) {
    return from_word<BodyState::Field>(difference->field) && std::abs(value) < 1e38 &&
                   static_cast<float>(value) == value
               ? Node(static_cast<float>(value))
               : Node(value);
  };
  return Node::table({{"frame", difference->frame},
                      {"body", text_or_null(difference->body)},
                      {"field", difference->field},
                      {"expected", number(difference->expected)},
                      {"actual", number(difference->actual)}});
}

Node to_node(const Evidence& evidence) {
  return Node::table({{"frames", evidence.frames},
                      {"expectations", evidence.expectations},
                      {"values", list_of(evidence.values)},
                      {"ended_as_planned", evidence.ended_as_planned},
                      {"left_out", list_of(evidence.left_out)}});
}

Verdict verdict_from(const Node& evidence, bool has_failed) {
  const auto count = [&](const char* key) {
    return static_cast<std::uint64_t>(std::clamp(evidence[key].number, 0.0, 1e18));
  };
  Evidence read{.frames = count("frames"),
                .expectations = count("expectations"),
                .values = texts_of(evidence["values"]),
                .ended_as_planned = evidence["ended_as_planned"].number != 0,
                .left_out = texts_of(evidence["left_out"])};
  return has_failed ? Verdict::fail(std::move(read)) : Verdict::from(std::move(read));
}

Node to_node(const Shard& shard) { return Node::table({{"index", shard.index}, {"count", shard.count}}); }

Node to_node(const SuiteResult& suite) {
  Node scenes = Node::list();
  for (const SceneResult& result : suite.scenes) scenes.items.push_back(scene_node(result));
  Node report = Node::table({{"passed", suite.passed()},
                             {"failed", suite.failed()},
                             {"skipped", suite.skipped()},
                             {"not_run", suite.not_run},
                             {"orphans", list_of(suite.orphans)},
                             {"prune", suite.prune},
                             {"suite", suite.suite},
                             {"shard", to_node(suite.shard)}});
  report.set("scenes", std::move(scenes));
  return report;
}

SuiteResult suite_from(const Node& report) {
  SuiteResult suite{.suite = report["suite"].text,
                    .orphans = texts_of(report["orphans"]),
                    .not_run = static_cast<std::uint64_t>(whole_of(report, "not_run", 1e9)),
                    .prune = report["prune"].text};
  for (const Node& scene : member_of(report, "scenes", Node::Type::list).items)
    suite.scenes.push_back(scene_from(scene));
  return suite;
}

void check_shards(const std::vector<Node>& reports) {
  constexpr double most = 1e6;
  const auto path_of = [](const Node& report) { return report.at.file->path; };
  const Node& first = reports.front();
  const int count = whole_of(member_of(first, "shard", Node::Type::table), "count", most);
  std::map<int, const Node*> seen;
  for (const Node& report : reports) {
    const Node& shard = member_of(report, "shard", Node::Type::table);
    const Node& rows = report[report.find("rows") != nullptr ? "rows" : "scenes"];
    if (!rows.items.empty() &&
        std::ranges::all_of(rows.items, [](const Node& row) { return row.find("evidence") == nullptr; }))
      refuse_file(path_of(report), "this report has no evidence, as those of restep 1.0 don't; run its shard again");
    if (member_of(report, "suite", Node::Type::text).text != first["suite"].text ||
        whole_of(shard, "count", most) != count) {
      refuse(
          "{} and {} are shards of different suites: their scenes, includes, levels, goldens, options or numbers of "
          "shards differ",
          path_of(first), path_of(report));
    }
    const auto [other, is_new] = seen.try_emplace(whole_of(shard, "index", count), &report);
    if (!is_new)
      refuse("shard {}/{} is repeated: {} and {}", other->first, count, path_of(*other->second), path_of(report));
  }
  for (int index = 1; index <= count; ++index) {
    if (!seen.contains(index)) refuse("shard {}/{} is missing", index, count);
  }
}

SuiteResult merge_suites(const std::vector<Node>& reports) {
  SuiteResult whole;
  for (const Node& report : reports) {
    SuiteResult part = suite_from(report);
    whole.suite = part.suite;
    whole.prune = part.prune;
    whole.not_run += part.not_run;
    std::ranges::move(part.scenes, std::back_inserter(whole.scenes));
    if (whole.orphans.empty()) whole.orphans = part.orphans;  // Each shard lists them all.
  }
  std::ranges::sort(whole.scenes, {}, [](const SceneResult& result) { return std::tie(result.path, result.scene); });
  return whole;
}

}  // namespace restep
