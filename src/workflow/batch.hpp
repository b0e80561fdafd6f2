#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "workflow/batch_seed.hpp"
#include "workflow/observer.hpp"

namespace restep {

struct BatchResult {
  // The seeds that failed or skipped one expectation, or had one kind of error.
  struct SeedGroup {
    std::string what;
    std::int64_t first_seed = 0;
    std::uint64_t seeds = 0;
  };
  void add(std::int64_t seed, const SeedResult& result);
  std::size_t runs() const;

  std::map<SeedStatus, std::size_t> counts;
  std::vector<SeedGroup> groups;
  std::map<std::string, std::size_t> group_places;
  std::size_t done_before = 0;
  bool are_all_alike = false;  // Several seeds, with one digest:
  std::string first_digest;
  Exit exit = Exit::ok;
};

// Runs each seed that the manifest doesn't list as done, and keeps the manifest up to date. Throws an Error if the
// request is wrong or an output can't be written.
BatchResult run_batch(const BatchRequest& given, const Observer& observer);

}  // namespace restep
