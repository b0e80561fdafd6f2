#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/io/output_file.hpp"
#include "report/dump/stacked_npz.hpp"

namespace restep {

// Such a table is written whole. This refuses if the file at `path` is one with a seed that the batch doesn't have.
void refuse_to_lose_seeds(const std::string& path, const std::function<bool(std::int64_t)>& has_seed);

// One .csv, .jsonl or .npz for all the runs of a batch.
class SharedTable {
 public:
  SharedTable(const std::string& path, const RunInfo& info, const Strings& varied);

  // In the order of the runs. `rows` is the run's share, as SeedTables holds it.
  void add(std::int64_t seed, const Strings& settings, std::string_view rows);
  void commit();

 private:
  std::optional<StackedNpz> arrays_;
  std::optional<OutputFile> text_;
  bool has_header_ = false;
  bool has_begun_ = false;
};

}  // namespace restep
