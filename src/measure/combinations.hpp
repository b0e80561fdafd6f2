#pragma once

#include <vector>

#include "base/text.hpp"

namespace restep {

// Every choice of one value for each KEY=V1,V2,... or KEY=LOW..HIGH[:STEP], as lists of KEY=VALUE. The last key
// changes fastest.
std::vector<Strings> combinations_of(const Strings& variations);

}  // namespace restep
