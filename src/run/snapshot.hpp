#pragma once

#include <cstdint>
#include <string>

#include "base/io/block_file.hpp"
#include "run/session.hpp"

namespace restep {

// A run at one frame, with all that is needed to go on from it alone.
struct Snapshot {
  SceneSources sources;
  Platform platform;
  FrameNumber frame = 0;
  std::uint32_t version = format_version;
  std::string path;
  std::string state;

  // For Session's constructor. It points into `state`.
  SavedState saved_state() const { return {.bytes = state, .path = path, .version = version}; }
};

void write_snapshot(const Session& session, const ByteSink& sink);
Snapshot read_snapshot(const std::string& path);

}  // namespace restep
