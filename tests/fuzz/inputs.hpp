#pragma once

#include "base/io/block_file.hpp"
#include "model/scene_sources.hpp"

namespace restep {

// An input of several parts keeps a mark between them. Lengths or checksums wouldn't survive a mutation.
constexpr std::string_view part_mark = "\n=====\n";

// The first file's text, and then the name and text of each other.
std::string files_input(const SceneSources& sources);
SceneSources sources_from(std::string_view input, const std::string& first_name);

// The payloads of a file's blocks.
std::string blocks_input(const BlockFormat& format, const std::string& path);
// Wraps them in blocks with good checksums.
ScratchFile file_from(std::string_view input, const BlockFormat& format);

}  // namespace restep
