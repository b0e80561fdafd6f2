#pragma once

#include <string>

#include "results/verdict.hpp"

namespace restep {

// "golden, determinism": the checks that failed.
std::string failed_checks(const SceneResult& result);
// "FAIL", "ERROR", "PASS", "SKIP" or "UPDATED".
std::string status_label(const SceneResult& result);
// What stands under a scene's heading, indented. Empty for a plain pass.
std::string report_of(const SceneResult& result);
// "3 passed, 1 failed"
std::string totals_of(const SuiteResult& suite);
// The mistakes that stop a scene from loading and lie in a file that it shares, as text. Empty if it has any other.
std::string shared_mistakes(const SceneResult& result);
// A line for each scene that failed. Those that share a mistake share a line.
std::string list_of_failures(const SuiteResult& suite);
std::string slowest_scenes(const SuiteResult& suite, std::size_t count);
std::string orphan_message(const SuiteResult& suite, const std::string& golden);
// Each scene's `left_out`, after its path.
Strings left_out_lines(const SuiteResult& suite);

std::string to_junit(const SuiteResult& suite);
std::string to_markdown(const SuiteResult& suite);
// GitHub's workflow commands, which put each failure on its line of a pull request.
std::string to_annotations(const SuiteResult& suite);

}  // namespace restep
