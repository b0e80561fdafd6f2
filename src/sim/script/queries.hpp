#pragma once

#include <cstdint>
#include <vector>

#include "driver/run_view.hpp"

namespace restep {

struct Run;

// Runs the scene's [[query]] tables, and keeps the latest result of each. Queries never change the world.
class Queries {
 public:
  Queries(Run& run, const Scene& scene) : run_(run), first_(first_query_id(scene)), results_(scene.queries.size()) {}

  // Emits a query_hit event for each hit.
  void run_due();
  const QueryResult& result(Id query) const { return results_[query - first_]; }
  // The regions that this frame's queries covered, for pictures.
  const std::vector<QueryShape>& shapes() const { return shapes_; }

  template <class Archive>
  friend void transfer(Archive& archive, Queries& queries) {
    transfer_sized(archive, queries.results_);
  }

 private:
  void run_one(Id id, const QuerySpec& search);

  Run& run_;
  Id first_;
  std::vector<QueryResult> results_;
  std::vector<QueryShape> shapes_;
  std::size_t shape_count_ = 0;  // Of this frame, while its queries run.
};

}  // namespace restep
