#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "base/hash.hpp"
#include "engine/world.hpp"

namespace restep {

// A character's shape: all that is within `radius` of the line from `foot` to `head`.
struct Capsule {
  Vec foot;
  Vec head;
  double radius = 0;

  Convex convex() const { return Convex::capsule(foot, head, radius); }
  Capsule shifted(Vec shift) const {
    const Pose pose{.origin = shift};
    return {.foot = pose.to_world(foot), .head = pose.to_world(head), .radius = radius};
  }
  Bounds bounds() const {
    return Bounds{.low = {std::min(foot.x, head.x), std::min(foot.y, head.y)},
                  .high = {std::max(foot.x, head.x), std::max(foot.y, head.y)}}
        .grown(radius);
  }
};

// Recent gaps between pieces and capsules. A character asks for the same gap several times in a frame, and again in the
// next if it hasn't moved. It has no state to save, since a gap that isn't kept is measured again.
class GapCache {
 public:
  // The piece must have a serial number.
  const Gap& between(const Piece& piece, const Capsule& capsule) {
    if (entries_.empty()) entries_.resize(std::size_t{1} << place_bits);
    const std::uint64_t key =
        piece.serial + std::bit_cast<std::uint64_t>(capsule.foot.x) + 3 * std::bit_cast<std::uint64_t>(capsule.foot.y);
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;  // Fibonacci hashing.
    Entry& entry = entries_[key * golden_ratio >> (64 - place_bits)];
    if (entry.serial != piece.serial || !has_same_bits(entry.capsule, capsule))
      entry = {.serial = piece.serial, .capsule = capsule, .gap = gap(piece.shape, capsule.convex())};
    return entry.gap;
  }

 private:
  static constexpr unsigned place_bits = 6;
  struct Entry {
    std::uint64_t serial = 0;
    Capsule capsule;
    Gap gap;
  };

  std::vector<Entry> entries_;
};

}  // namespace restep
