#pragma once

#include <optional>
#include <string>

#include "results/verdict.hpp"
#include "scene/spec/scene.hpp"
#include "trace/stream.hpp"

namespace restep {

// `determinism` for a [program]: runs it again with another heap, and compares that with the first run's trace.
CheckResult check_program_again(const ScenePtr& scene, const std::string& first_trace);

// `golden` for a program whose run broke. Nothing if `trace` keeps to the golden as far as it goes.
std::optional<CheckResult> compare_broken_program(const std::string& golden, const std::string& trace,
                                                  const Scene& scene);

// Report lines that say which differed first in two recordings: what the program asked of Box2D, or Box2D's answer.
// `frame` is their first difference, and `expected` is what the lines call the first run. Empty for other runs.
Strings blame_program(FrameSource& before, FrameSource& after, FrameNumber frame, const std::string& expected);

}  // namespace restep
