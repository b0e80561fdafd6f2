#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"

namespace restep {

// How a run's expectations came out.
struct ExpectationResults {
  std::uint64_t passed = 0;
  std::uint64_t skipped = 0;  // Cut off by an early end.
  std::vector<Diagnostic> failures;
  std::vector<std::string> failed;  // Their names, or else their conditions.
};

template <class Archive>
void transfer(Archive& archive, ExpectationResults& j) {
  archive(j.passed, j.skipped, j.failures, j.failed);
}

}  // namespace restep
