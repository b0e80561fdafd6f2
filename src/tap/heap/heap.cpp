// What restep preloads into the second run of `determinism`, so that a program's heap differs from its first run's.
//
// It takes blocks from the program's own allocator, several at a time, and hands them out in the opposite order, filled
// with other bytes. Whatever the allocator, objects of one size then swap places. The program frees them as usual.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <cstring>

namespace {

using Allocate = void* (*)(std::size_t);

class Reverser {
 public:
  void* allocate(Allocate real, std::size_t size) {
    void* block = size <= largest_batched ? from_batch(real, size) : nullptr;
    if (block == nullptr) block = real(size);
    constexpr int junk = 0x5a;
    if (block != nullptr) std::memset(block, junk, std::min(size, largest_filled));
    return block;
  }

 private:
  static constexpr std::size_t largest_batched = std::size_t{16} << 20;
  static constexpr std::size_t largest_filled = std::size_t{1} << 20;
  static constexpr std::size_t batch_bytes = std::size_t{32} << 10;
  static constexpr std::size_t small_sizes = 4096;  // Each has a place of its own. Larger ones share the others.
  static constexpr std::size_t shared_places = 4093;

  struct Batch {
    std::atomic<bool> is_busy;
    std::size_t size;
    std::size_t count;
    std::array<void*, 16> blocks;
  };

  // Null if another thread or size has the place. It never waits, so signals and forks are safe.
  void* from_batch(Allocate real, std::size_t size) {
    Batch& batch = batches_[size < small_sizes ? size : small_sizes + size % shared_places];
    if (batch.is_busy.exchange(true)) return nullptr;
    if (batch.count == 0) {
      batch.size = size;
      const std::size_t wanted = std::clamp<std::size_t>(batch_bytes / (size + 1), 2, batch.blocks.size());
      while (batch.count < wanted) batch.blocks[batch.count++] = real(size);
    }
    void* block = batch.size == size ? batch.blocks[--batch.count] : nullptr;
    batch.is_busy = false;
    return block;
  }

  std::array<Batch, small_sizes + shared_places> batches_;
};

Reverser for_malloc;
Reverser for_new;
Reverser for_new_array;

Allocate next_function(const char* name) { return reinterpret_cast<Allocate>(dlsym(RTLD_NEXT, name)); }

const void* library_of(Allocate function) {
  Dl_info info{};
  return dladdr(reinterpret_cast<void*>(function), &info) != 0 ? info.dli_fbase : nullptr;
}

// The `new` of jemalloc, tcmalloc and the sanitizers. Null for the C++ library's, which calls `malloc`.
Allocate allocators_own(const char* name) {
  const Allocate function = next_function(name);
  if (function == nullptr) dlerror();
  return function != nullptr && library_of(function) == library_of(next_function("malloc")) ? function : nullptr;
}

void* allocate_object(Reverser& reverser, Allocate own, const char* name, std::size_t size) {
  if (own != nullptr) return reverser.allocate(own, size);
  if (void* block = std::malloc(size)) return block;
  const Allocate throwing = next_function(name);
  if (throwing == nullptr) std::abort();
  return throwing(size);
}

void* allocate_bytes(std::size_t size) {
  static const Allocate real = next_function("malloc");
  return for_malloc.allocate(real, size);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* malloc(std::size_t size) noexcept { return allocate_bytes(size); }

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): `new` and `new[]`, by their symbols.
void* _Znwm(std::size_t size) {
  static const Allocate own = allocators_own("_Znwm");
  return allocate_object(for_new, own, "_Znwm", size);
}

void* _Znam(std::size_t size) {
  static const Allocate own = allocators_own("_Znam");
  return allocate_object(for_new_array, own, "_Znam", size);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

// False if the program has an allocator linked into it, which comes before any library's.
bool restep_heap_is_in_use() {
  return library_of(reinterpret_cast<Allocate>(dlsym(RTLD_DEFAULT, "malloc"))) == library_of(allocate_bytes);
}
}
#pragma GCC visibility pop
