#include "check/hash_log.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/io/files.hpp"

namespace restep {

constexpr std::size_t hash_window = std::size_t{1} << 15;

void HashLog::add(std::uint64_t hash) {
  pending_ += bytes_of<std::uint64_t>({&hash, 1});
  if (pending_.size() >= hash_window) flush();
}

void HashLog::flush() {
  if (!write_all(file_, pending_)) break_run("can't write a temporary file; set TMPDIR");
  pending_.clear();
}

std::optional<FrameNumber> first_mismatch(int one_file, int other_file) {
  for (std::size_t offset = 0;; offset += hash_window) {
    const std::string one = read_at(one_file, offset, hash_window);
    const std::string other = read_at(other_file, offset, hash_window);
    if (one.empty() && other.empty()) return std::nullopt;
    if (one == other) continue;
    const auto equal_bytes = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
    return static_cast<FrameNumber>((offset + equal_bytes) / sizeof(std::uint64_t));
  }
}

}  // namespace restep
