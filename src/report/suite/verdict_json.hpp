#pragma once

#include <optional>
#include <vector>

#include "base/node.hpp"
#include "results/verdict.hpp"

namespace restep {

// Null for no difference.
Node to_node(const std::optional<Difference>& difference);
Node to_node(const SuiteResult& suite);
SuiteResult suite_from(const Node& report);

// Any sharded report has "suite", and "shard" as this gives it.
Node to_node(const Shard& shard);
// Refuses a missing or repeated shard, and shards of different suites.
void check_shards(const std::vector<Node>& reports);
SuiteResult merge_suites(const std::vector<Node>& reports);

}  // namespace restep
