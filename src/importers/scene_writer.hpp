#pragma once

#include "base/node.hpp"

namespace restep {

// A scene's document as a TOML file, laid out as a person would write it.
std::string scene_toml(const Node& document);

}  // namespace restep
