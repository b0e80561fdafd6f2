#pragma once

#include <string>
#include <vector>

#include "base/node.hpp"
#include "base/text.hpp"

namespace restep {

// `[test] vary` makes a test of each combination of some values.

// Refuses a mistake in the table, such as too many combinations.
void check_vary(const Node& vary);
// Each combination as the KEY=VALUE texts of --set, sorted by key. The last key of the table changes fastest.
std::vector<Strings> cases_of(const Node& vary);
// Those of a scene file. Empty if it has no `vary`. Refuses a file that can't be read.
std::vector<Strings> cases_in_file(const std::string& path);

}  // namespace restep
