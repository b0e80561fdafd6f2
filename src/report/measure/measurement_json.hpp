#pragma once

#include <string>
#include <vector>

#include "results/measurement.hpp"

namespace restep {

Node to_node(const BenchReport& report);
Node to_node(const SweepReport& report);
std::string to_csv(const BenchReport& report);
std::string to_csv(const SweepReport& report);

// What a baseline needs: the machine, and each scene's digest and samples.
BenchReport bench_from(const Node& report);
// The shards' rows in order, not yet ranked.
SweepReport merge_sweeps(const std::vector<Node>& reports);

}  // namespace restep
