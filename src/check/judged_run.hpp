#pragma once

#include <memory>
#include <string>

#include "run/session_source.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

// The run that a test has judged, to read again. A scene is simply run again. A program may not do the same twice, so
// its run was recorded.
struct JudgedRun {
  ScenePtr scene;
  std::string trace;  // Empty if it wasn't recorded.

  std::unique_ptr<FrameSource> open() const {
    if (trace.empty()) return std::make_unique<SceneSource>(scene);
    return std::make_unique<TraceReader>(trace);
  }
};

}  // namespace restep
