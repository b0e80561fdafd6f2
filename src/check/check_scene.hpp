#pragma once

#include <optional>
#include <string>

#include "check/golden_check.hpp"

namespace restep {

// The words of `--check`, or of `checks` under [test].
struct CheckChoice {
  unsigned named = 0;
  bool has_default = true;
  bool has_all = false;

  static CheckChoice parse(const Strings& names, const Location& at = {});
  unsigned for_scene(const Scene& scene) const;
  // As far as it can be known without the scene.
  unsigned likely() const { return named | (has_default ? default_checks : 0); }
};

constexpr double default_scene_timeout = 300;  // Seconds.

class Replayer;

struct CheckOptions {
  CheckChoice checks;
  bool has_timeout = false;  // The command line gave one, which wins over the scene's.
  bool may_overlap = false;  // There is a core to spare.
  std::optional<double> rollback_seconds;
  Strings overrides;
  bool update = false;
  bool force = false;
  bool may_record = true;  // Not a run with --set into the scene's own golden.
  FrameNumber rollback_depth = 2;
  LevelReader read_level;
  const Replayer* replayer = nullptr;  // Needed for the second run.

  // These are set for each scene.
  std::string candidate;   // Where a new golden waits; empty for nowhere.
  std::string collected;   // Its copy for --actual.
  std::string moved_from;  // The golden that it had under its old name.
  DrawDifference draw;
};

// Whatever goes wrong with the scene ends up in the result.
SceneResult check_scene(const SceneFile& file, const CheckOptions& options);

}  // namespace restep
