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
Node to_node(const Evidence& evidence);
// Works a verdict out again from a report's evidence, so that the report can't just say "pass".
Verdict verdict_from(const Node& evidence, bool has_failed);
// Refuses a missing or repeated shard, and shards of different suites.
void check_shards(const std::vector<Node>& reports);
SuiteResult merge_suites(const std::vector<Node>& reports);

}  // namespace restep
