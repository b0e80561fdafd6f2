#include "geometry/box_tree.hpp"

#include <algorithm>

namespace restep {

BoxTree::BoxTree(std::span<const Bounds> boxes) {
  std::vector<Branch> leaves;
  for (const Bounds& box : boxes) leaves.push_back({.bounds = box, .place = static_cast<std::uint32_t>(leaves.size())});
  if (!leaves.empty()) add_branch(leaves);
}

// It halves the leaves across the longer side.
void BoxTree::add_branch(std::span<Branch> leaves) {
  Branch branch{.size = static_cast<std::uint32_t>(2 * leaves.size() - 1), .place = leaves[0].place};
  for (const Branch& leaf : leaves) branch.bounds.add(leaf.bounds);
  branches_.push_back(branch);
  if (leaves.size() == 1) return;
  const Vec extent = branch.bounds.high - branch.bounds.low;
  const auto axis = extent.x > extent.y ? &Vec::x : &Vec::y;
  const std::size_t half = leaves.size() / 2;
  std::ranges::nth_element(leaves, leaves.subspan(half).begin(), {},
                           [&](const Branch& leaf) { return leaf.bounds.low.*axis + leaf.bounds.high.*axis; });
  add_branch(leaves.first(half));
  add_branch(leaves.subspan(half));
}

}  // namespace restep
