#pragma once

#include <functional>
#include <string>

#include "check/golden_check.hpp"
#include "results/suggestions.hpp"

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

class Replayer;

struct CheckOptions {
  TestCall call;
  bool update = false;
  bool force = false;
  bool may_overlap = false;  // There is a core to spare.
  LevelReader read_level;
  const Replayer* replayer = nullptr;  // Needed for the second run.

  // These are set for each scene.
  std::string candidate;   // Where a new golden waits; empty for nowhere.
  std::string collected;   // Its copy for --actual.
  std::string moved_from;  // The golden that it had under its old name.
  DrawDifference draw;

  CheckChoice checks() const;
  // A run with --set is never recorded as the scene's own golden.
  bool may_record() const { return call.overrides.empty() || !call.golden.empty(); }
};

}  // namespace restep
