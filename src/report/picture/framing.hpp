#pragma once

#include <optional>

#include "report/picture/picture_options.hpp"
#include "report/picture/recording.hpp"

namespace restep {

// Where the body with this id stands, if the frame has it.
std::optional<Pose> pose_in(const Frame& frame, Id body);

// The part of the world that a picture should show. It is never empty.
Bounds frame_the_action(const Recording& recording, const PictureOptions& options, const Recording* expected = nullptr);

}  // namespace restep
