#pragma once

#include <string>

#include "results/golden_changes.hpp"

namespace restep {

// The arguments of `restep diff --against`.
struct AgainstRequest {
  std::string revision;
  Strings paths;
  std::string index;  // The page that lists the changes, if any. Each change's own page goes in a folder beside it.
  int processes = 1;
};

// Compares each golden with the revision's, bit for bit: a change can't hide behind a tolerance that it widened.
GoldenChanges diff_against(const AgainstRequest& given);

}  // namespace restep
