#pragma once

#include <string>

#include "base/node.hpp"
#include "results/golden_changes.hpp"

namespace restep {

// The reports of `diff --against`.

// "CHANGED golden/a.trace"
std::string heading_of(const GoldenChange& change);
std::string totals_of(const GoldenChanges& changes);
std::string to_text(const GoldenChanges& changes);
std::string to_markdown(const GoldenChanges& changes);
Node to_node(const GoldenChanges& changes);

}  // namespace restep
