#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace restep {

// XXH3, whose results are fixed across versions and machines.
std::uint64_t hash_text(std::string_view bytes, std::uint64_t seed = 0);

template <class T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

inline std::uint64_t hash_mix(std::uint64_t seed, std::uint64_t value) {
  return hash_text(bytes_of<std::uint64_t>({&value, 1}), seed);
}

}  // namespace restep
