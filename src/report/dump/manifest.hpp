#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/csv.hpp"
#include "base/diagnostic.hpp"
#include "base/words.hpp"

namespace restep {

enum class SeedStatus : std::uint8_t { ok, fail, error };
constexpr std::string_view spelling(SeedStatus /*tag*/) { return "ok fail error"; }

struct SeedRow {
  SeedStatus status = SeedStatus::error;
  std::string digest;  // Empty unless the seed's outputs were written.
  std::string file;
  Strings params;  // As text, in the order of the manifest's columns; none if they weren't drawn.
  std::string message;
  std::string frames;
  std::string failed;  // The expectations' names, between " | ".
  Strings finals;      // The probes, inputs and variables at the last frame.
};

template <class Archive>
void transfer(Archive& archive, SeedRow& row) {
  archive(row.status, row.digest, row.file, row.params, row.message, row.frames, row.failed, row.finals);
}

// What `batch` has done, as a CSV with a row for each seed.
class Manifest {
 public:
  // Takes over the rows of an earlier manifest at `path` that were made from the same inputs. `input_hashes` are the
  // hashes that mean so, and the first is the one to write. Columns are found by their titles, and the user's own stay.
  // With no path, it is kept only in memory.
  Manifest(std::string path, const Strings& params, const Strings& probes, Strings input_hashes);
  void save() const;

  std::map<std::int64_t, SeedRow> rows;
  std::vector<Diagnostic> warnings;  // About rows that were dropped.

 private:
  void load();
  void warn_of_dropped(const std::set<std::int64_t>& seeds, const SourceFile& file, bool has_users_columns);

  std::string path_;
  Strings param_columns_;
  Strings outcome_columns_;  // `frames`, `failed`, and one for each probe.
  Strings columns_;          // In the order of the file.
  Strings input_hashes_;
  std::map<std::int64_t, std::map<std::string, std::string>> users_cells_;  // By seed and title.
};

}  // namespace restep
