#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/compare.hpp"

namespace restep {

// What `diff --against` found of one golden. `renamed` and `same` have other bytes or another place, and the same run.
enum class GoldenStatus : std::uint8_t { changed, added, removed, renamed, same, error };
constexpr std::string_view spelling(GoldenStatus /*tag*/) { return "changed added removed renamed same error"; }

struct GoldenChange {
  std::string golden;
  std::string renamed_from;
  GoldenStatus status = GoldenStatus::error;
  Strings details;
  std::optional<Difference> difference;
  std::string page;  // From the folder of the index.
};

struct GoldenChanges {
  std::string revision;
  std::vector<GoldenChange> goldens;
  std::uint64_t unchanged = 0;  // Those that aren't listed.

  Exit exit() const {
    Exit highest = Exit::ok;
    for (const GoldenChange& change : goldens) {
      if (change.status == GoldenStatus::error) return Exit::bad_input;
      if (change.status != GoldenStatus::renamed && change.status != GoldenStatus::same) highest = Exit::failed;
    }
    return highest;
  }
};

template <class Archive>
void transfer(Archive& archive, GoldenChange& c) {
  archive(c.golden, c.renamed_from, c.status, c.details, c.difference, c.page);
}

}  // namespace restep
