#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"

namespace restep {

// A key of --set, and the values to try.
struct Variation {
  std::string key;
  Strings values;
};

// The texts of --vary: KEY=V1,V2,... or KEY=LOW..HIGH[:STEP].
std::vector<Variation> parse_variations(const Strings& texts);
// Every choice of one value for each, as lists of KEY=VALUE. The last key changes fastest.
std::vector<Strings> combinations_of(const std::vector<Variation>& variations);

}  // namespace restep
