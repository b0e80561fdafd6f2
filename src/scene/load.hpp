#pragma once

#include "scene/scene.hpp"
#include "scene/source.hpp"

namespace restep {

// Both throw an Error with all of the scene's mistakes. `overrides` are KEY=VALUE.
std::shared_ptr<Scene> load_scene(const std::string& path, const Strings& overrides, const LevelReader& read_level);
// Without the cost of loading it.
struct SceneOutline {
  Strings tags;
  Strings paths;  // As far as they could be read.
  bool is_whole = false;
};
SceneOutline outline_scene(const std::string& path, const LevelReader& read_level);
// Reads nothing from disk.
std::shared_ptr<Scene> load_scene(const Recipe& recipe, const LevelReader& read_level);

}  // namespace restep
