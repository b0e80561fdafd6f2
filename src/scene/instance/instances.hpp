#pragma once

#include <map>
#include <string>

#include "scene/load/overrides.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// Replaces each [[instance]] of `root` with the tables that it stands for, and each spawned one with its `parts`. They
// are ordinary tables, so nothing after this knows of instances. `files` has the document of each file that is placed.
// The scene's settings, params and templates must have been read.
void expand_instances(Node& root, const std::map<std::string, Node>& files, Scene& scene, Overrides& overrides);

}  // namespace restep
