#pragma once

#include <functional>
#include <string>

#include "report/picture/picture_options.hpp"
#include "report/picture/recording.hpp"

namespace restep {

// The last frame, over the trails of the moving bodies and some of their earlier poses.
std::string draw_svg(const Recording& recording, const PictureOptions& options);

// A picture of each frame that `wants` takes, from one camera, with `expected` as a ghost if there is one.
void draw_svg_frames(const Recording& recording, const Recording* expected, const PictureOptions& options,
                     const std::function<bool(FrameNumber)>& wants,
                     const std::function<void(FrameNumber, const std::string&)>& take);

}  // namespace restep
