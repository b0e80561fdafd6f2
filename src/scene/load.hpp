#pragma once

#include "scene/scene.hpp"
#include "scene/source.hpp"

namespace restep {

// Both throw an Error with all of the scene's mistakes. `overrides` are KEY=VALUE.
std::shared_ptr<Scene> load_scene(const std::string& path, const Strings& overrides, const LevelReader& read_level);
// Without the cost of loading it.
Strings scene_tags(const std::string& path, const LevelReader& read_level);
// Reads nothing from disk.
std::shared_ptr<Scene> load_scene(const Recipe& recipe, const LevelReader& read_level);

}  // namespace restep
