#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/failure.hpp"
#include "results/verdict.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// How far one comparison of an expectation is from holding: 3 for `coins == 3` when there are 6.
struct Margin {
  double size = 0;  // NaN if it can't be evaluated.
  double step = 0;  // How much it changed in the frame before. A steady drift may overshoot by any part of that.
  bool is_wrong = false;
};

// How a scene fails. A smaller scene must fail in the same way, or it shows some other fault.
struct Symptom {
  std::optional<Check> check;  // What fails, if not the run itself or one of its expectations.
  Failure failure;
  std::vector<Margin> margins;          // One for each comparison, in the order written.
  std::map<std::string, Vec> subjects;  // The bodies that it is about, and where they were, in metres.
  std::set<std::string> touched;        // What they touched or passed through in the last second.
  std::set<std::string> connected;      // All that is linked to them, by any chain of contacts and joints so far.
};

// The scene's first failure, if it has one. With `check`, that check's.
std::optional<Symptom> find_symptom(const ScenePtr& scene, std::optional<Check> check);

// Whether the scene fails as `wanted` says, and at which frame. It has no expectation but the one that should fail. Its
// frame 0 is frame `start` of the scene that `wanted` came from.
std::optional<FrameNumber> shows_symptom(const ScenePtr& scene, const Symptom& wanted, FrameNumber start);

// Whether it has no failure of that kind at all.
bool is_free_of(const ScenePtr& scene, const Symptom& symptom);

}  // namespace restep
