// Random bytes that depend only on the scene's seed, and the files that a game writes.
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "harness/hooks.hpp"
#include "harness/link.hpp"

#define CALLER __builtin_return_address(0)

namespace restep_harness {
namespace {

// SplitMix64's mixer.
std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111eb;
  return value ^ (value >> 31U);
}

// The file's name. It is empty for the program itself.
std::string_view library_of(void* caller) {
  dl_find_object object{};
  std::string_view name = _dl_find_object(caller, &object) == 0 ? object.dlfo_link_map->l_name : "";
  name.remove_prefix(name.rfind('/') + 1);
  return name;
}

// One for sound, pictures or the desktop, which does other things in a replay than while somebody plays.
bool is_driver(void* caller) {
  constexpr std::array<std::string_view, 18> prefixes{
      "libpulse",   "libpipewire", "libspa-", "libasound",  "libjack", "libsndio",
      "libopenal.", "libdbus-",    "libX11",  "libxcb",     "libGL.",  "libGLX",
      "libEGL",     "libgallium",  "libLLVM", "libnvidia-", "libdrm",  "libfontconfig."};
  const std::string_view name = library_of(caller);
  return name.ends_with("_dri.so") ||
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// Each library draws from a stream of its own, so that a driver takes nothing from the game's.
std::uint64_t stream_of(void* caller) {
  std::uint64_t stream = 1;
  for (const char letter : library_of(caller)) {
    if (letter == '.') break;
    stream = mix(stream + static_cast<unsigned char>(letter));
  }
  return stream;
}

void fill(void* bytes, std::size_t size, std::uint64_t stream) {
  static std::array<std::atomic<std::uint64_t>, 4096> drawn;
  for (std::size_t done = 0; done < size; done += sizeof(std::uint64_t)) {
    const std::uint64_t value =
        mix(mix(settings().seed + stream) + 0x9e3779b97f4a7c15 * ++drawn[stream % drawn.size()]);
    std::memcpy(static_cast<char*>(bytes) + done, &value, std::min(sizeof value, size - done));
  }
}

std::uint32_t draw(std::uint64_t stream) {
  std::uint32_t value = 0;
  fill(&value, sizeof value, stream);
  return value;
}

bool is_random_device(const char* path) {
  return path != nullptr && (std::strcmp(path, "/dev/urandom") == 0 || std::strcmp(path, "/dev/random") == 0);
}

// A file that stands in for /dev/urandom. It ends, but no game reads this much to seed itself.
int open_random_file(void* caller) {
  constexpr std::size_t size = 1 << 20;
  const int file = memfd_create("urandom", MFD_CLOEXEC);
  void* bytes = ftruncate(file, size) == 0 ? mmap(nullptr, size, PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  if (bytes == MAP_FAILED) return file;
  fill(bytes, size, stream_of(caller));
  munmap(bytes, size);
  return file;
}

// A file that one run writes may change the next.
void note_written(const char* path) { tell(message_of(GameMessage::Kind::wrote, path)); }

int open_file(int (*real)(const char*, int, ...), const char* path, int flags, std::va_list rest, void* caller) {
  if (is_random_device(path)) return open_random_file(caller);
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const int file = real(path, flags, has_mode ? va_arg(rest, mode_t) : 0);
  if (file >= 0 && (flags & O_ACCMODE) != O_RDONLY) note_written(path);
  return file;
}

FILE* open_stream(FILE* (*real)(const char*, const char*), const char* path, const char* mode, void* caller) {
  if (is_random_device(path)) return fdopen(open_random_file(caller), mode);
  FILE* file = real(path, mode);
  if (file != nullptr && std::strpbrk(mode, "wa+") != nullptr) note_written(path);
  return file;
}

}  // namespace

HOOK(ssize_t, getrandom, void* bytes, std::size_t size, unsigned /*flags*/) {
  fill(bytes, size, stream_of(CALLER));
  return static_cast<ssize_t>(size);
}
// Programs that are built for old C libraries, as many a Python is, ask the kernel by this.
HOOK(long, syscall, long number, void* a, std::size_t b, long c, long d, long e, long f) {
  if (number != SYS_getrandom) return REAL(syscall)(number, a, b, c, d, e, f);
  fill(a, b, stream_of(CALLER));
  return static_cast<long>(b);
}
// The first call looks the real one up, which would wait for any thread that is loading a library.
__attribute__((constructor)) static void find_syscall() { hook_syscall(SYS_getpid, nullptr, 0, 0, 0, 0, 0); }
HOOK(int, getentropy, void* bytes, std::size_t size) {
  fill(bytes, size, stream_of(CALLER));
  return 0;
}
HOOK(void, arc4random_buf, void* bytes, std::size_t size) { fill(bytes, size, stream_of(CALLER)); }
HOOK(std::uint32_t, arc4random, void) { return draw(stream_of(CALLER)); }
HOOK(std::uint32_t, arc4random_uniform, std::uint32_t end) { return end > 1 ? draw(stream_of(CALLER)) % end : 0; }
// std::random_device::_M_getval(), which would use an instruction of the processor.
HOOK(std::uint32_t, _ZNSt13random_device9_M_getvalEv, void* /*device*/) { return draw(stream_of(CALLER)); }

// All the parts of a game share the C library's generator, so only the drivers are kept from that.
HOOK(int, rand, void) { return is_driver(CALLER) ? static_cast<int>(draw(stream_of(CALLER)) >> 1U) : REAL(rand)(); }
HOOK(long, random, void) { return is_driver(CALLER) ? draw(stream_of(CALLER)) >> 1U : REAL(random)(); }
HOOK(void, srand, unsigned seed) {
  if (!is_driver(CALLER)) REAL(srand)(seed);
}
HOOK(void, srandom, unsigned seed) {
  if (!is_driver(CALLER)) REAL(srandom)(seed);
}

#define OPEN(name)                                                     \
  HOOK(int, name, const char* path, int flags, ...) {                  \
    std::va_list rest;                                                 \
    va_start(rest, flags);                                             \
    const int file = open_file(REAL(name), path, flags, rest, CALLER); \
    va_end(rest);                                                      \
    return file;                                                       \
  }
OPEN(open)
OPEN(open64)
HOOK(FILE*, fopen, const char* path, const char* mode) { return open_stream(REAL(fopen), path, mode, CALLER); }
HOOK(FILE*, fopen64, const char* path, const char* mode) { return open_stream(REAL(fopen64), path, mode, CALLER); }

}  // namespace restep_harness
