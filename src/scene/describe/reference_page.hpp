#pragma once

#include <string>

namespace restep {

// docs/scene-reference.md
std::string scene_reference();

}  // namespace restep
