#pragma once

#include "base/node.hpp"
#include "compat/old_rules.hpp"

namespace restep {

// Tiled's XML comes back laid out as Tiled's JSON is, so that one reader serves both. Its numbers stay text, as do a
// layer's CSV and a polygon's points. The cells of a grid are packed, as `JsonOptions` describes.
Node parse_level_file(const SourceFile& file, const OldRules& old);

}  // namespace restep
