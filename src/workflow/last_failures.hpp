#pragma once

#include <map>
#include <string>
#include <vector>

#include "results/suggestions.hpp"
#include "results/verdict.hpp"

namespace restep {

// What failed when it was last tested from this folder, for `test --failed`. It is kept in the user's cache, and a file
// there that can't be read or written counts as empty.
class LastFailures {
 public:
  LastFailures();

  // By each test's name with an absolute path: the call that each scene failed in, with `checks` cut down to those that
  // failed.
  const std::map<std::string, TestCall>& scenes() const { return scenes_; }
  // The calls that found a golden with no scene.
  const std::vector<TestCall>& orphan_calls() const { return orphan_calls_; }

  // A failure is forgotten only when the check that failed has been made again.
  void note(const SceneResult& result, const TestCall& call);
  void forget(const std::string& scene) { scenes_.erase(scene); }
  void note_orphans(const TestCall& call, bool has_orphans);
  void save() const;

 private:
  std::string bytes() const;

  std::map<std::string, TestCall> scenes_;
  std::vector<TestCall> orphan_calls_;
  std::string bytes_at_start_;
};

}  // namespace restep
