#pragma once

#include <set>
#include <string>

#include "results/verdict.hpp"

namespace restep {

// The scenes that failed when they were last tested from this folder, as absolute paths. The list is kept in the user's
// cache, and one that can't be read or written counts as empty.
std::set<std::string> read_last_failures();
void update_last_failures(const SuiteResult& suite);

}  // namespace restep
