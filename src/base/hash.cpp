#include "base/hash.hpp"

#define XXH_INLINE_ALL  // So that `hash_mix` gets the code for its one length.
#include <xxhash.h>

namespace restep {

std::uint64_t hash_text(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t hash_mix(std::uint64_t seed, std::uint64_t value) {
  return XXH3_64bits_withSeed(&value, sizeof value, seed);
}

}  // namespace restep
