#pragma once

#include <array>
#include <cstdlib>

#include "link.hpp"

namespace restep_tap {

// For the second run of `determinism`. Moving the whole heap would keep the distances between addresses, so this
// leaves holes of many sizes in a shuffled order.
__attribute__((constructor)) static void scatter_heap() {
  if (Link::instance().settings.scatter == 0) return;
  constexpr std::size_t count = 4001;
  static std::array<void* volatile, count> blocks;
  for (std::size_t i = 0; i < count; ++i)
    blocks[i] = std::malloc(8 + i * 7919 % (i % 64 == 0 ? 20000 : i % 2 * 600 + 90));
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t place = i * 1237 % count;
    if (place % 3 == 0) std::free(blocks[place]);
  }
}

}  // namespace restep_tap
