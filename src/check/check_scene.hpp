#pragma once

#include <string>

#include "check/golden_check.hpp"

namespace restep {

struct CheckOptions {
  unsigned checks = default_checks;
  Strings overrides;
  bool update = false;
  bool force = false;
  bool may_record = true;  // Not a run with --set into the scene's own golden.
  FrameNumber rollback_depth = 2;
  LevelReader read_level;

  // These are set for each scene.
  std::string candidate;  // Where a new golden waits; empty for nowhere.
  std::string collected;  // Its copy for --actual.
  DrawDifference draw;
};

// Whatever goes wrong with the scene ends up in the result.
SceneResult check_scene(const SceneFile& file, const CheckOptions& options);

}  // namespace restep
