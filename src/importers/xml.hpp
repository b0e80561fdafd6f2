#pragma once

#include "base/node.hpp"

namespace restep {

// Tiled's XML comes back laid out as Tiled's JSON is, so that one reader serves both. Its numbers stay text, as do a
// layer's CSV and a polygon's points.
Node parse_xml_or_json(const SourceFile& file);

}  // namespace restep
