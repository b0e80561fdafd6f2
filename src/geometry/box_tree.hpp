#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "geometry/vec.hpp"

namespace restep {

// Finds boxes that don't move. It is built whole, and so is far better balanced than Box2D's tree, which grows a box at
// a time.
class BoxTree {
 public:
  BoxTree() = default;
  explicit BoxTree(std::span<const Bounds> boxes);

  // Visits the place in `boxes` of each that overlaps `box`, in no special order.
  template <class Visit>
  void for_each_overlapping(const Bounds& box, const Visit& visit) const {
    for (const Branch *branch = branches_.data(), *end = branch + branches_.size(); branch != end;) {
      const bool overlaps = branch->bounds.overlaps(box);
      if (overlaps && branch->size == 1) visit(branch->place);
      branch += overlaps ? 1 : branch->size;
    }
  }

 private:
  struct Branch {
    Bounds bounds;
    std::uint32_t size = 1;   // Itself, and those below it, which follow it.
    std::uint32_t place = 0;  // If it is a leaf.
  };

  void add_branch(std::span<Branch> leaves);

  std::vector<Branch> branches_;
};

}  // namespace restep
