#pragma once

#include <map>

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
};

template <class Archive>
void transfer(Archive& archive, SeedRow& row) {
  archive(row.status, row.digest, row.file, row.params, row.message);
}

// What `batch` has done, as a CSV with a row for each seed.
class Manifest {
 public:
  // Takes over the rows of an earlier manifest at `path` that were made from the same `inputs`, a hash.
  Manifest(std::string path, const Strings& params, std::uint64_t inputs);
  void save() const;

  std::map<std::int64_t, SeedRow> rows;

 private:
  void load();

  std::string path_;
  Strings columns_;
  std::string inputs_;
};

}  // namespace restep
