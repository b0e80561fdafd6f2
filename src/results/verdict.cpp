#include "results/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace restep {

bool SceneResult::passed() const {
  return exit == Exit::ok && std::ranges::any_of(checks, &Verdict::passed, &CheckResult::verdict);
}

const char* SceneResult::status() const {
  if (exit == Exit::ok) return passed() ? "pass" : "skip";
  return exit == Exit::failed ? "fail" : "error";
}

Strings SceneResult::left_out() const {
  Strings lines;
  if (!skip.empty()) lines.push_back("skipped: " + skip);
  for (const CheckResult& check : checks) {
    for (const std::string& line : check.verdict.evidence().left_out)
      lines.push_back(fmt::format("{}: {}", word(check.check), line));
  }
  return lines;
}

std::uint64_t SuiteResult::passed() const {
  return static_cast<std::uint64_t>(std::ranges::count_if(scenes, &SceneResult::passed));
}

std::uint64_t SuiteResult::failed() const {
  return scenes.size() - static_cast<std::uint64_t>(std::ranges::count(scenes, Exit::ok, &SceneResult::exit));
}

bool SuiteResult::has_judged_nothing() const {
  return shard.count == 1 && skipped() == scenes.size() &&
         std::ranges::any_of(scenes, &std::string::empty, &SceneResult::skip);
}

Exit SuiteResult::exit() const {
  Exit highest = orphans.empty() && not_run == 0 ? Exit::ok : Exit::failed;
  for (const SceneResult& scene : scenes) highest = std::max(highest, scene.exit);
  return has_judged_nothing() ? Exit::bad_input : highest;
}

}  // namespace restep
