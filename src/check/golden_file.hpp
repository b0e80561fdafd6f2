#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/judged_run.hpp"

namespace restep {

// A run's golden: its trace, thinned to about 128 KiB.
std::string record_golden(const JudgedRun& run);

// Writes the trace and its summary.
void install_golden(const std::string& path, std::string_view bytes);
// Where one golden in `folder` is a symbolic link to another, replaces the link with a copy, so that recording either
// can't change the other. Returns a warning for each.
std::vector<Diagnostic> separate_linked_goldens(const std::string& folder);
std::string summary_path(const std::string& golden);
// What is wrong with the summary beside a golden, if anything. Conflict markers are an error, and the rest warnings.
std::optional<Diagnostic> check_summary(const std::string& golden, const std::string& update);
void write_summary(const std::string& golden);

}  // namespace restep
