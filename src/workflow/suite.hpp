#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "check/check_scene.hpp"
#include "process/worker_pool.hpp"
#include "workflow/last_failures.hpp"
#include "workflow/observer.hpp"

namespace restep {

// The arguments of `restep test`.
struct SuiteRequest : TestCall {
  bool update = false;
  bool force = false;
  Strings filters;
  Strings tags;
  int processes = 1;
  Shard shard;
  bool fail_fast = false;
  bool only_failed = false;
  bool prune = false;
  std::string html;
  bool keeps_candidates = false;  // Whether a run that differs is stored for `restep review`.
  bool needs_identity = false;    // Whether `merge` may be given the result.
  Strings reports;                // The files that the caller will write. None may replace an input.
};

// Checks a set of scenes, each in a process of its own.
class Suite {
 public:
  // Finds and selects the scenes. Throws an Error if the request is wrong.
  Suite(const SuiteRequest& given, Observer observer);

  const std::vector<SceneFile>& scenes() const { return files_; }
  // Calls `finished` for each scene in the order of the paths, whatever order they end in.
  const SuiteResult& run(const std::function<void(const SceneResult&)>& finished);

 private:
  void select_scenes();
  std::vector<SceneFile> scenes_that_failed(std::vector<SceneFile> among);
  void look_for_orphans(const TestCall& call);
  const TestCall& call_for(const SceneFile& file) const;
  std::uint64_t identity_of(const std::vector<SceneFile>& scenes) const;
  SceneResult check_in_child(const SceneFile& file, const Replayer& replayer) const;
  SceneResult result_of(const SceneFile& file, Attempt<SceneResult> attempt) const;
  void run_scenes(const std::function<void(const SceneResult&)>& finished);
  void write_index() const;
  void tidy_goldens();

  const SuiteRequest& given_;
  Observer observer_;
  CheckOptions options_;
  std::vector<SceneFile> files_;
  std::multiset<std::string> keys_;
  std::set<std::string> golden_folders_;
  std::map<std::string, std::string> moved_from_;  // Old goldens, by their scenes' new paths.
  LastFailures last_failures_;
  std::map<std::string, TestCall> repeated_calls_;  // With --failed, by the scenes' paths.
  SuiteResult suite_;
};

}  // namespace restep
