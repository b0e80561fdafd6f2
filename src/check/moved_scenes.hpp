#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/scene_files.hpp"

namespace restep {

// For each scene that has no golden, the orphaned golden that was its own before it was moved or renamed: the one that
// stores the same text, or else the only one with the same file name. Those goldens are taken out of `orphans`.
std::map<std::string, std::string> find_moved_scenes(const std::vector<SceneFile>& scenes, Strings& orphans);

// With its summary.
void move_golden(const std::string& from, const std::string& to);
void remove_golden(const std::string& golden);

}  // namespace restep
