#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

#include "engine/engine.hpp"

namespace restep {

namespace {

// Returns the block that fills the heap up to the first huge page. It is never touched, so it takes no memory.
void* advise_heap() {
  constexpr std::size_t page = std::size_t{2} << 20;
  constexpr std::size_t size = 12 * page;  // Below the size at which `main` lets malloc leave the heap.
  auto* block = static_cast<char*>(std::malloc(size));
  if (block == nullptr) return nullptr;
  const std::size_t lead = page - reinterpret_cast<std::uintptr_t>(block) % page;
  madvise(block + lead, size - page, MADV_HUGEPAGE);
  return std::realloc(block, lead);
}

}  // namespace

void prefer_huge_pages() { [[maybe_unused]] static const void* const volatile filler = advise_heap(); }

}  // namespace restep
