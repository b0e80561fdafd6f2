#pragma once

#include <string>
#include <string_view>

#include "base/node.hpp"

namespace restep {

// A level as it was imported, for `SceneSources::levels`. A later release reads this, and not the level's own files, so
// its importers are free to change.
std::string pack_level(const Node& document);
// Every node is placed at `at`.
Node unpack_level(std::string_view bytes, const Location& at);

}  // namespace restep
