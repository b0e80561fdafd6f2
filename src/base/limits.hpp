#pragma once

#include <cstddef>
#include <cstdint>

namespace restep::limit {

constexpr std::size_t diagnostics = 50;
constexpr std::size_t source_bytes = std::size_t{64} << 20;
constexpr std::size_t level_values = 5'000'000;  // In one file of a level, apart from the cells of its grids.
// Another program's table of poses is read whole. Two of this size fit in 2 GiB.
constexpr std::size_t table_bytes = std::size_t{512} << 20;
constexpr std::size_t table_rows = 8'000'000;
constexpr int include_depth = 16;
constexpr int key_depth = 64;
constexpr std::size_t expression_length = 4096;
constexpr int expression_depth = 200;
constexpr std::size_t entities = 1'000'000;
constexpr std::size_t cases = 10'000;  // Combinations of `[test] vary`, or of --vary.
constexpr std::size_t instance_tables = 200'000;
constexpr std::size_t points = 100'000;
constexpr std::int64_t frames = 100'000'000;
constexpr int substeps = 256;
constexpr int iterations = 1000;
constexpr std::size_t game_probes = 1000;
constexpr std::int64_t idle_seconds = 5;  // On a game's virtual clock: with no step and no input to come, its run ends.
// In metres.
constexpr double coordinate = 10'000;  // Unless `[world] extent` raises it,
constexpr double most_extent = 1e9;    // which it may up to this.
constexpr double extent = 0.01;        // A thinner shape gets a warning,
constexpr double thinnest = 1e-4;      // and one thinner than this is refused.
constexpr int overlapping_colliding = 250;
constexpr int overlapping_at_all = 5000;

}  // namespace restep::limit
