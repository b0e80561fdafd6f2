#pragma once

#include <cstdint>

#include "base/node.hpp"

namespace restep {

// Parses a level, tileset or template. With `version` 1, for a level stored in an old trace or snapshot, it also takes
// out what that release didn't notice, so that the level gives the bodies that the stored state expects.
Node parse_level_file(const SourceFile& file, std::uint32_t version);

}  // namespace restep
