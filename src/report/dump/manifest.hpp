#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/csv.hpp"
#include "base/diagnostic.hpp"
#include "base/words.hpp"
#include "report/dump/spool.hpp"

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
  Strings failed;                  // The names of the expectations.
  std::optional<Strings> skipped;  // Unknown in a manifest of release 1.0.
  Strings finals;                  // The probes, inputs and variables at the last frame.
};

template <class Archive>
void transfer(Archive& archive, SeedRow& row) {
  archive(row.status, row.digest, row.file, row.params, row.message, row.frames, row.failed, row.skipped, row.finals);
}

// One combination of --vary.
struct ManifestVariant {
  Strings input_hashes;  // Those that mean that a row was made from its inputs. The first is the one to write.
  Strings values;        // One for each varied key.
};

struct ManifestLayout {
  Strings params;
  Strings probes;
  Strings varied;  // The keys of --vary.
  std::vector<ManifestVariant> variants;
};

// What `batch` has done, as a CSV with a row for each seed.
class Manifest {
 public:
  using RunKey = std::pair<std::int64_t, std::size_t>;  // A seed and a variant.

  // Takes over the rows of an earlier manifest at `path`. Columns are found by their titles, and the user's own stay.
  // With no path, it keeps nothing.
  Manifest(std::string path, const ManifestLayout& layout);

  // The rows of other batches stay as they are while their files exist. This drops the rest, and those whose files
  // `is_replaced` says that this batch will write. It returns warnings about them.
  std::vector<Diagnostic> drop_stale_rows(const std::function<bool(std::int64_t, const std::string&)>& is_replaced);
  // A row of another batch whose file `is_table`, and whose varied value this batch doesn't have, as "KEY=VALUE".
  std::optional<std::string> other_varied_value(const std::function<bool(const std::string&)>& is_table) const;
  // In rising order, and not for one of `earlier_rows`. They wait on disk, so memory doesn't grow with them.
  void add(const RunKey& run, const SeedRow& row);
  void save() const;

  std::map<RunKey, SeedRow> earlier_rows;  // Those that were made from the same inputs.

 private:
  using CellsByTitle = std::map<std::string, std::string>;

  void load();
  bool has_file(const std::string& file) const;
  CellsByTitle cells_of(const RunKey& run, const SeedRow& row) const;

  std::string path_;
  Strings param_columns_;
  Strings outcome_columns_;  // `frames`, `failed`, and one for each probe.
  std::string skipped_column_;
  Strings own_columns_;
  Strings columns_;  // In the order of the file, with the user's and those of other batches.
  Strings varied_columns_;
  std::vector<ManifestVariant> variants_;
  Spool added_rows_;
  std::map<RunKey, CellsByTitle> users_cells_;
  std::multimap<std::int64_t, CellsByTitle> other_rows_;  // From another scene, other options or another engine.
};

}  // namespace restep
