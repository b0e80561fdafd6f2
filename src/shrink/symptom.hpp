#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "results/verdict.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// How a scene fails. A smaller scene must fail in the same way, or it shows some other fault.
struct Symptom {
  std::optional<Check> check;              // What fails: this check,
  std::optional<std::size_t> expectation;  // this expectation, or else the run itself.
  std::string message;
  FrameNumber frame = 0;
  std::map<std::string, Vec> subjects;  // The bodies that it is about, and where they were, in metres.
  std::set<std::string> touched;        // What they touched or passed through in the last second.
  std::set<std::string> involved;       // All that is linked to them, by any chain of contacts and joints so far.
};

// The scene's first failure, if it has one. With `check`, that check's.
std::optional<Symptom> find_symptom(const ScenePtr& scene, std::optional<Check> check);

// Whether the scene fails as `wanted` says, and at which frame. Its first expectation is the one that should fail. Its
// frame 0 is frame `start` of the scene that `wanted` came from.
std::optional<FrameNumber> shows_symptom(const ScenePtr& scene, const Symptom& wanted, FrameNumber start);

// Whether it has no failure of that kind at all.
bool is_free_of(const ScenePtr& scene, const Symptom& symptom);

}  // namespace restep
