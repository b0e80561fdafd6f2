#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "trace/compare.hpp"

namespace restep {

enum class Check : std::uint8_t { expect, golden, determinism, continuation, rollback, cold_restore, order, explore };
constexpr std::string_view spelling(Check /*tag*/) {
  return "expect golden determinism continuation rollback cold-restore order explore";
}
constexpr unsigned default_checks = bits(Check::expect, Check::golden, Check::determinism, Check::continuation);

enum class Outcome : std::uint8_t { pass, fail, skip };
constexpr std::string_view spelling(Outcome /*tag*/) { return "pass fail skip"; }

struct CheckResult {
  Check check = Check::expect;
  Outcome outcome = Outcome::pass;
  Strings details;
  std::optional<Difference> difference;
  int line = 0;  // In the scene's own file, of the body that differs.
};

struct SceneResult {
  std::string scene;
  Exit exit = Exit::ok;
  std::string digest;  // Empty if it didn't run to its end.
  std::vector<CheckResult> checks;
  std::vector<Diagnostic> diagnostics;  // Errors, failed expectations and warnings.
  bool recorded = false;                // Its golden was written.
  bool pending = false;                 // A new golden waits for review.
  std::string page;                     // Within the folder of --html.
  Strings files;                        // All that it was read from.
  std::string reproduce;
  double seconds = 0;

  // Nothing went wrong, but no check had anything to judge.
  bool is_skipped() const {
    return exit == Exit::ok &&
           std::ranges::all_of(checks, [](const CheckResult& check) { return check.outcome == Outcome::skip; });
  }
  const char* status() const {
    if (is_skipped()) return "skip";
    return std::array{"pass", "fail", "error", "error"}.at(static_cast<std::size_t>(exit));
  }
};

// Counted from 1.
struct Shard {
  std::int64_t index = 1;
  std::int64_t count = 1;

  bool takes(std::uint64_t item) const {
    return item % static_cast<std::uint64_t>(count) + 1 == static_cast<std::uint64_t>(index);
  }
};

struct SuiteResult {
  std::string suite;  // The same for all shards of one run.
  Shard shard;
  std::vector<SceneResult> scenes;
  Strings orphans;  // Goldens with no scene.
  std::uint64_t not_run = 0;

  std::uint64_t skipped() const {
    return static_cast<std::uint64_t>(std::ranges::count_if(scenes, &SceneResult::is_skipped));
  }
  std::uint64_t passed() const { return scenes.size() - failed() - skipped(); }
  std::uint64_t failed() const {
    return scenes.size() - static_cast<std::uint64_t>(std::ranges::count(scenes, Exit::ok, &SceneResult::exit));
  }
  Exit exit() const {
    Exit highest = orphans.empty() ? Exit::ok : Exit::failed;
    for (const SceneResult& scene : scenes) highest = std::max(highest, scene.exit);
    return highest;
  }
};

template <class Archive>
void transfer(Archive& archive, CheckResult& c) {
  archive(c.check, c.outcome, c.details, c.difference, c.line);
}
template <class Archive>
void transfer(Archive& archive, SceneResult& s) {
  archive(s.scene, s.exit, s.digest, s.checks, s.diagnostics, s.recorded, s.pending, s.page, s.files);
}

}  // namespace restep
