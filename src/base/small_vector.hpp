#pragma once

#include <fmt/format.h>

#include <cstddef>

namespace restep {

// A list of plain values that allocates only when it holds more than `usual_size`. For lists made in every frame.
template <class T, std::size_t usual_size>
using SmallVector = fmt::basic_memory_buffer<T, usual_size>;

// Keeps the order of the rest.
template <class List, class Test>
void erase_where(List& list, const Test& test) {
  std::size_t kept = 0;
  for (const auto& item : list) {
    if (!test(item)) list[kept++] = item;
  }
  list.resize(kept);
}

}  // namespace restep
