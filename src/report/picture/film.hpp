#pragma once

#include <optional>
#include <string>

#include "report/picture/picture_options.hpp"
#include "report/picture/recording.hpp"

namespace restep {

// Refuses if ffmpeg isn't installed, and says what to install.
void require_ffmpeg(const std::string& path);

// Writes a .gif, an .mp4, a .png of the last frame, or a .png for each frame if the path has "{frame}" in it. ffmpeg
// makes them from the SVG drawings. `expected` is a ghost, if there is one.
void write_film(const std::string& path, const Recording& recording, const Recording* expected,
                const PictureOptions& options, std::optional<double> fps);

}  // namespace restep
