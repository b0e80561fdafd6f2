#pragma once

#include <string>

#include "results/exploration.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// Refuses an output that `explore` can't write, before the search.
void check_explore_outputs(const Strings& outputs, const std::string& json, const Scene& scene);
// The log, the regression scene or the map, by the path's ending.
void write_explore_output(const std::string& path, const Exploration& found, const ScenePtr& scene);
// For --json.
Node exploration_node(const Exploration& found, const Scene& scene);

}  // namespace restep
