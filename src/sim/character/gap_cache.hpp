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
  // Call it before `between`, with the number of pieces that a character has around it.
  void make_room_for(std::size_t pieces) {
    constexpr std::size_t entries_for_each = 8;
    if (entries_.size() >= entries_for_each * (pieces + 1)) return;
    entries_.assign(std::bit_ceil(entries_for_each * (pieces + 1)), {});
    shift_ = 64 - std::countr_zero(entries_.size());
  }

  // The piece must have a serial number.
  const Gap& between(const Piece& piece, const Capsule& capsule) {
    const std::uint64_t key =
        piece.serial + std::bit_cast<std::uint64_t>(capsule.foot.x) + 3 * std::bit_cast<std::uint64_t>(capsule.foot.y);
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;  // Fibonacci hashing.
    Entry& entry = entries_[key * golden_ratio >> shift_];
    if (entry.serial != piece.serial || !has_same_bits(entry.capsule, capsule))
      entry = {.serial = piece.serial, .capsule = capsule, .gap = gap(piece.shape, capsule.convex())};
    return entry.gap;
  }

 private:
  struct Entry {
    std::uint64_t serial = 0;
    Capsule capsule;
    Gap gap;
  };

  std::vector<Entry> entries_;
  int shift_ = 0;  // From a 64-bit hash to a place among them.
};

}  // namespace restep
