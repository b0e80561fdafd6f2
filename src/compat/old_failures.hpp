#pragma once

#include <string_view>

namespace restep {

// Snapshots of formats 1 and 2 hold an expectation's failure only as text. This is the one kind that can't be told
// from the expectation itself.
inline bool is_old_evaluation_failure(std::string_view text) { return text.starts_with("couldn't be evaluated"); }

}  // namespace restep
