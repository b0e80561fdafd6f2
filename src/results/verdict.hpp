#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "results/evidence.hpp"
#include "trace/compare.hpp"

namespace restep {

enum class Check : std::uint8_t { expect, golden, determinism, continuation, rollback, cold_restore, order, explore };
constexpr std::string_view spelling(Check /*tag*/) {
  return "expect golden determinism continuation rollback cold-restore order explore";
}
constexpr unsigned default_checks = bits(Check::expect, Check::golden, Check::determinism, Check::continuation);

struct CheckResult {
  Check check = Check::expect;
  Verdict verdict;
  Strings details;
  std::optional<Difference> difference;
  int line = 0;  // In the scene's own file, of the body that differs.
};

struct SceneResult {
  std::string scene;  // The test's name: its file's path, and for a case its settings too.
  std::string path;
  Exit exit = Exit::ok;
  std::string digest;  // Empty if it didn't run to its end.
  std::vector<CheckResult> checks;
  std::vector<Diagnostic> diagnostics;  // Errors, failed expectations and warnings.
  std::string skip;                     // The reason that its own [test] table gives.
  bool recorded = false;                // Its golden was written.
  bool pending = false;                 // A new golden waits for review.
  std::string accept;                   // The command that takes this run as the golden, if it may be.
  std::string page;                     // Within the folder of --html.
  Strings files;                        // All that it was read from.
  std::string reproduce;
  double seconds = 0;

  // Nothing went wrong, and some check has evidence of that.
  bool passed() const;
  bool is_skipped() const { return exit == Exit::ok && !passed(); }
  const char* status() const;
  // What its checks skipped, or didn't compare.
  Strings left_out() const;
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
  // The commands that delete the orphans, and that show and take the new goldens.
  std::string prune = "restep test --prune";
  std::string review;
  std::string accept;

  std::uint64_t passed() const;
  std::uint64_t failed() const;
  std::uint64_t skipped() const { return scenes.size() - passed() - failed(); }
  // No scene passed or failed, and not because each asks to be skipped. One shard can't tell.
  bool has_judged_nothing() const;
  Exit exit() const;
};

template <class Archive>
void transfer(Archive& archive, CheckResult& c) {
  archive(c.check, c.verdict, c.details, c.difference, c.line);
}
template <class Archive>
void transfer(Archive& archive, SceneResult& s) {
  archive(s.exit, s.digest, s.checks, s.diagnostics, s.skip, s.recorded, s.pending, s.accept, s.page, s.files);
}

}  // namespace restep
