#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace restep {

// XXH3, whose results are fixed across versions and machines.
std::uint64_t hash_text(std::string_view bytes, std::uint64_t seed = 0);

template <class T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Unlike ==, it tells 0 from -0. The type must have no padding.
template <class T>
bool has_same_bits(const T& a, const T& b) {
  return std::memcmp(bytes_of<T>({&a, 1}).data(), bytes_of<T>({&b, 1}).data(), sizeof(T)) == 0;
}

// As `hash_text` of the value's eight bytes.
std::uint64_t hash_mix(std::uint64_t seed, std::uint64_t value);

}  // namespace restep
