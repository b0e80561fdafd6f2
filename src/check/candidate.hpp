#pragma once

#include <string>
#include <vector>

#include "check/scene_files.hpp"
#include "scene/spec/source.hpp"

namespace restep {

// A new golden that waits to be accepted: beside the old one, or in a folder that `test --actual` filled.
struct Candidate {
  SceneFile scene;
  std::string path;
};

struct AcceptRules {
  bool force = false;
  bool allow_overrides = false;
  LevelReader read_level;
};

std::vector<Candidate> find_candidates(const std::vector<SceneFile>& scenes, const std::string& from);
// Refuses one that is stale or damaged, or that `test --update` wouldn't have recorded. It runs nothing, so a machine
// with other arithmetic can accept what CI saw.
void check_candidate(const Candidate& candidate, const AcceptRules& rules);
void accept(const Candidate& candidate);
// How it differs from the golden.
Strings describe_candidate(const Candidate& candidate, const LevelReader& read_level);

}  // namespace restep
