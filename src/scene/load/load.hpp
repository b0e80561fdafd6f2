#pragma once

#include <cstdint>
#include <string>

#include "scene/load/document.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// Small changes that shouldn't matter much, for measuring how much they do. Snapshots of such a scene don't hold them.
enum class Perturbation : std::uint8_t {
  none,
  reverse_bodies,  // They are created in the opposite order.
  nudge,           // Each dynamic body starts one bit away.
};

// Evaluates a document's expressions, templates and repeats, and checks the result. `overrides` are the KEY=VALUE texts
// of `--set`. Throws an Error with all of the scene's mistakes.
ScenePtr compile(SceneDocument document, const Strings& overrides = {}, Perturbation perturbation = Perturbation::none);

inline ScenePtr load_scene(const std::string& path, const Strings& overrides, const LevelReader& read_level) {
  return compile(read_document(path, read_level, overrides), overrides);
}
// Reads nothing from disk.
inline ScenePtr load_scene(const SceneSources& sources, const LevelReader& read_level,
                           Perturbation perturbation = Perturbation::none) {
  return compile(read_document(sources, read_level), sources.overrides, perturbation);
}

}  // namespace restep
