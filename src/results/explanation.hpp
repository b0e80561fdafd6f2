#pragma once

#include <string>
#include <string_view>

#include "results/evidence.hpp"
#include "trace/compare.hpp"

namespace restep {

// A line of a failure's report, with its label in a column.
std::string labelled(std::string_view label, std::string_view text);

// The first difference, its events and its spread. `expected` is what the lines call that side: "golden".
Strings explain(const Comparison& comparison, std::string_view expected);
// What was compared, and on how many frames.
std::string coverage(const Comparison& comparison);
// It fails if they differ, and is skipped if they had nothing to compare.
Verdict verdict_of(const Comparison& comparison);

}  // namespace restep
