#pragma once

#include <string>

#include "results/exploration.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// An .svg or a .png shows one route. An .html page plays each of them.
void write_map(const std::string& path, const Exploration& found, const ScenePtr& scene);

}  // namespace restep
