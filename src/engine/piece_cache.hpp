#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/hash.hpp"
#include "engine/core.hpp"

namespace restep {

// Keeps each fixture's Piece for as long as its body stays where it is, as most of a level does. It has no state to
// save, since a piece that isn't kept is worked out again.
class PieceCache {
 public:
  explicit PieceCache(const EngineCore& core) : core_(core) {}

  // The reference is good until the world next changes.
  const Piece& of(const b2FixtureProxy& proxy) {
    const auto place = static_cast<std::size_t>(proxy.proxyId);
    const Entry* entry = place < by_proxy_.size() ? by_proxy_[place].get() : nullptr;
    const bool is_current = entry != nullptr && entry->piece.serial > forgotten_up_to_ &&
                            has_same_bits(entry->transform, proxy.fixture->GetBody()->GetTransform());
    return is_current ? entry->piece : refresh(proxy);
  }
  // Call it when a body or a collider is added or changed. Moving one needs no call.
  void forget_all() { forgotten_up_to_ = last_serial_; }

 private:
  struct Entry {
    b2Transform transform;
    Piece piece;
  };

  const Piece& refresh(const b2FixtureProxy& proxy);

  const EngineCore& core_;
  std::vector<std::unique_ptr<Entry>> by_proxy_;
  std::uint64_t last_serial_ = 0;
  std::uint64_t forgotten_up_to_ = 0;
};

}  // namespace restep
