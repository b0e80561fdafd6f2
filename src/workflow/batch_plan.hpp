#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/outputs.hpp"
#include "results/verdict.hpp"
#include "run/controller.hpp"

namespace restep {

// The arguments of `restep batch`.
struct BatchRequest {
  std::string scene;
  std::string seeds;  // "1..100"
  Strings overrides;
  Strings variations;
  OutputOptions outputs;
  ControllerOptions controller;
  std::string manifest;
  Shard shard;
  int processes = 1;
  std::optional<double> timeout;
};

// One run of a batch.
struct BatchRun {
  std::int64_t seed = 0;
  std::size_t variant = 0;  // Which combination of --vary.
  auto operator<=>(const BatchRun&) const = default;
};

// The runs of one shard, in order: each variant of the first seed, and so on. It keeps no list of them.
class BatchPlan {
 public:
  // Refuses a request that makes no sense.
  explicit BatchPlan(const BatchRequest& given);

  std::size_t size() const { return seed_count_ * variants_.size(); }
  BatchRun operator[](std::size_t place) const;
  std::optional<std::size_t> place_of(const BatchRun& run) const;
  bool has_seed(std::int64_t seed) const { return place_of({.seed = seed}).has_value(); }
  std::int64_t first_seed() const { return first_seed_; }
  std::int64_t last_seed() const { return last_seed_; }

  const Strings& varied_keys() const { return varied_keys_; }
  std::size_t variant_count() const { return variants_.size(); }
  // One for each of those keys.
  Strings varied_values(std::size_t variant) const;
  // --set and --vary.
  Strings settings_of(std::size_t variant) const;
  // The same with the seed, also in the name of --inputs.
  Strings overrides_of(const BatchRun& run) const;
  // Whether --inputs names a log for each seed.
  bool has_log_for_each_seed() const;

  // With the seed and the varied values in each name.
  OutputOptions outputs_of(const BatchRun& run) const;
  // The outputs that have no {seed} in their names, and so hold all the runs.
  const Strings& shared_tables() const { return shared_tables_; }
  std::string manifest_path() const;

 private:
  void check_output_names() const;
  void check_names_differ() const;

  const BatchRequest& given_;
  std::int64_t first_seed_ = 0;  // Of all shards.
  std::int64_t last_seed_ = 0;
  std::size_t seed_count_ = 0;  // Of this one.
  Strings varied_keys_;
  std::vector<Strings> variants_;  // KEY=VALUE
  Strings shared_tables_;
};

}  // namespace restep
