#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/diagnostic.hpp"
#include "report/dump/manifest.hpp"
#include "report/outputs.hpp"
#include "scene/load/document.hpp"

namespace restep {

// What `batch` does for one seed, in a child process.

constexpr std::string_view seed_placeholder = "{seed}";

struct SeedResult {
  SeedRow row;
  Exit exit = Exit::broke;
  std::string error_kind;                     // See Error::kind.
  bool outputs_failed = false;                // A full disk or a wrong option: the next seed would fare no better.
  std::map<std::string, std::string> tables;  // As in SeedTables.
};

template <class Archive>
void transfer(Archive& archive, SeedResult& result) {
  archive(result.row, result.exit, result.error_kind, result.outputs_failed, result.tables);
}

std::string seed_override(std::int64_t seed);
// With the seed in each name.
OutputOptions outputs_of_seed(OutputOptions outputs, std::int64_t seed);
// The outputs that have no {seed} in their names, and so hold all the seeds.
Strings shared_tables(const OutputOptions& outputs);
SeedResult run_seed(const SceneDocument& document, Strings overrides, const OutputOptions& outputs, std::int64_t seed);

}  // namespace restep
