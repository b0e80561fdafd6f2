#include "base/hash.hpp"

#include <xxhash.h>

namespace restep {

std::uint64_t hash_text(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace restep
