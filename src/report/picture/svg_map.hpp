#pragma once

// The parts of an SVG picture that `explore` adds. Each is empty for a picture that is no map.
#include <string>

#include "report/picture/picture_options.hpp"
#include "report/picture/svg_pen.hpp"

namespace restep {

// The rock, and the squares that were reached.
std::string map_ground(const ReachMap& map, const SvgPen& pen);
// The verdict, and a labelled ring for each finding.
std::string map_marks(const ReachMap& map, const SvgPen& pen);
// A line of text, whose baseline is at `y`.
std::string map_legend(const ReachMap& map, double y);

}  // namespace restep
