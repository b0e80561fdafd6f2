#pragma once

#include "check/scene_files.hpp"
#include "check/stored_run.hpp"
#include "results/verdict.hpp"

namespace restep {

// Draws a difference: it is given fresh sources of both sides.
using DrawDifference = std::function<void(FrameSource& expected, FrameSource& actual, const Comparison&)>;

// For a run whose hashes aren't the golden's. It may yet pass, within the scene's tolerance.
CheckResult explain_mismatch(const SceneFile& file, const ScenePtr& scene, const LevelReader& read_level,
                             const DrawDifference& draw);

// Why a run made on `platform` may not replace the golden without --force. Empty if it may.
std::string arithmetic_objection(const std::string& golden, const Platform& platform);

}  // namespace restep
