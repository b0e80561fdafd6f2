#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/diagnostic.hpp"
#include "report/dump/manifest.hpp"
#include "report/outputs.hpp"

namespace restep {

// What `batch` does for one seed, in a process of its own.

constexpr std::string_view seed_placeholder = "{seed}";

struct SeedResult {
  SeedRow row;
  Exit exit = Exit::broke;
  bool outputs_failed = false;  // A full disk or a wrong option: the next seed would fare no better.
};

template <class Archive>
void transfer(Archive& archive, SeedResult& result) {
  archive(result.row, result.exit, result.outputs_failed);
}

std::string seed_override(std::int64_t seed);
// With the seed in each name.
OutputOptions outputs_of_seed(OutputOptions outputs, std::int64_t seed);
SeedResult run_seed(SceneSources sources, const OutputOptions& outputs, std::int64_t seed);

}  // namespace restep
