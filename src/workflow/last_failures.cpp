#include "workflow/last_failures.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/archive.hpp"
#include "base/hash.hpp"
#include "base/io/output_file.hpp"

namespace restep {

template <class Archive>
void transfer(Archive& archive, TestCall& call) {
  archive(call.paths, call.checks, call.golden, call.overrides, call.rollback_depth, call.rollback_seconds);
}

namespace {

std::string failures_path() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const std::string folder =
      cache != nullptr && *cache == '/' ? cache : join_path(home != nullptr ? home : "/nonexistent", ".cache");
  return join_path(folder, "restep/failures-" + hex(hash_text(real_path("."))));
}

bool changes_the_test(const TestCall& call) { return !call.overrides.empty() || !call.golden.empty(); }

}  // namespace

LastFailures::LastFailures() {
  const auto read = [&] {
    const std::string stored = read_file(failures_path());
    Reader reader(stored);
    reader(scenes_, orphan_calls_);
  };
  if (path_exists(failures_path()) && !succeeds(read)) {
    scenes_.clear();
    orphan_calls_.clear();
  }
  bytes_at_start_ = bytes();
}

std::string LastFailures::bytes() const { return to_bytes(scenes_) + to_bytes(orphan_calls_); }

void LastFailures::note(const SceneResult& result, const TestCall& call) {
  const std::string path = absolute_path(result.path) + result.scene.substr(result.path.size());
  const auto earlier = scenes_.find(path);
  // A run with --set or --golden says nothing of a failure that had neither.
  if (earlier != scenes_.end() && changes_the_test(call) && !changes_the_test(earlier->second)) return;
  TestCall failed = earlier != scenes_.end() && result.exit == Exit::ok ? earlier->second : call;
  failed.checks = earlier != scenes_.end() && result.skip.empty() ? earlier->second.checks : Strings();
  for (const CheckResult& check : result.checks) {
    std::erase(failed.checks, word(check.check));
    if (check.verdict.failed() || result.exit > Exit::failed) failed.checks.push_back(word(check.check));
  }
  scenes_.erase(path);
  if (!failed.checks.empty()) scenes_[path] = failed;
}

void LastFailures::note_orphans(const TestCall& call, bool has_orphans) {
  std::erase_if(orphan_calls_,
                [&](const TestCall& old) { return old.paths == call.paths && old.golden == call.golden; });
  if (has_orphans) orphan_calls_.push_back({.paths = call.paths, .golden = call.golden});
}

void LastFailures::save() const {
  if (bytes() == bytes_at_start_) return;
  try {
    write_file(failures_path(), bytes());
  } catch (const Error&) {
    return;  // The cache is no part of the verdict.
  }
}

}  // namespace restep
