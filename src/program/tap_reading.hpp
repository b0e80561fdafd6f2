#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "base/archive.hpp"
#include "base/diagnostic.hpp"

namespace restep {

// For both layers of the tap's stream. The program may have trampled on the tap's memory, so nothing in it is trusted.

inline void require_sound(bool holds) {
  if (!holds) break_run("the tap's stream is damaged; the program may have overwritten the tap's memory");
}

template <class Value>
Value take_struct(Reader& reader) {
  std::array<std::uint32_t, sizeof(Value) / 4> fields{};
  reader.raw(fields.data(), sizeof fields);
  return std::bit_cast<Value>(fields);
}

template <class... Floats>
void require_finite(const Floats&... values) {
  const auto is_finite = []<class T>(const T& value) {
    if constexpr (std::is_same_v<T, float>) {
      return std::isfinite(value);
    } else {
      return std::isfinite(value[0]) && std::isfinite(value[1]);
    }
  };
  if (!(is_finite(values) && ...)) break_run("the program gave Box2D a number that isn't finite");
}

}  // namespace restep
