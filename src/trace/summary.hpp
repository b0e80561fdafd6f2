#pragma once

#include <string>

#include "trace/stream.hpp"

namespace restep {

// A short text about a whole trace: what `show` prints, and what stands beside a golden for a pull request to show.
std::string summarize(FrameSource& trace);

// "Box2D 2.4.1 on x86_64, arithmetic 1f2e..."
std::string describe(const Platform& platform);
// The lines that a trace's and a snapshot's summaries share.
std::string describe(const SceneSources& sources, const Platform& platform);

}  // namespace restep
