#pragma once

#include <string>

#include "report/picture/recording.hpp"

namespace restep {

// The last frame, over the trails of the moving bodies and some of their earlier poses.
std::string draw_svg(const Recording& recording);

}  // namespace restep
