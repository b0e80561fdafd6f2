#pragma once

#include <functional>
#include <string>

#include "check/judged_run.hpp"
#include "check/scene_files.hpp"
#include "check/stored_run.hpp"
#include "results/suggestions.hpp"
#include "results/verdict.hpp"

namespace restep {

// Draws a difference: it is given fresh sources of both sides.
using DrawDifference = std::function<void(FrameSource& expected, FrameSource& actual, const Comparison&)>;

CheckResult same_hashes_as_golden(std::uint64_t frames);

// Compares a run with its golden value by value. `same_hashes` says whether an earlier run had the golden's hashes.
// With other hashes it may yet pass, within the scene's tolerance. With the same ones it may yet fail, on what hashes
// don't cover, such as a probe's name.
CheckResult compare_with_golden(const SceneFile& file, const JudgedRun& run, bool same_hashes, const TestCall& call,
                                const LevelReader& read_level, const DrawDifference& draw);

// Why a run made on `platform` may not replace the golden without --force. Empty if it may.
std::string platform_objection(const std::string& golden, const Platform& platform);

}  // namespace restep
