#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/dump/manifest.hpp"
#include "report/outputs.hpp"
#include "results/verdict.hpp"
#include "workflow/observer.hpp"

namespace restep {

// The arguments of `restep batch`.
struct BatchRequest {
  std::string scene;
  std::string seeds;  // "1..100"
  Strings overrides;
  OutputOptions outputs;
  std::string manifest;
  Shard shard;
  int processes = 1;
  std::optional<double> timeout;
};

struct BatchResult {
  // The seeds that failed or skipped one expectation, or had one kind of error.
  struct SeedGroup {
    std::string what;
    std::int64_t first_seed = 0;
    std::uint64_t seeds = 0;
  };
  void add(std::int64_t seed, const SeedRow& row, const std::string& error_kind);

  std::map<SeedStatus, std::size_t> counts;
  std::vector<SeedGroup> groups;
  std::map<std::string, std::size_t> group_places;
  std::size_t done_before = 0;
  bool are_all_alike = false;  // Several seeds, with one digest.
  Exit exit = Exit::ok;
};

// Runs each seed that the manifest doesn't list as done, and keeps the manifest up to date. Throws an Error if the
// request is wrong or an output can't be written.
BatchResult run_batch(const BatchRequest& given, const Observer& observer);

}  // namespace restep
