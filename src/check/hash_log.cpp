#include "check/hash_log.hpp"

#include <string_view>

#include "base/hash.hpp"

namespace restep {

constexpr std::size_t hash_window = std::size_t{1} << 15;

void HashLog::add(std::uint64_t hash) {
  pending_ += bytes_of<std::uint64_t>({&hash, 1});
  if (pending_.size() >= hash_window) descriptor();
}

int HashLog::descriptor() {
  file_.write(pending_);
  pending_.clear();
  return file_.descriptor();
}

bool HashReader::matches(FrameNumber frame, std::uint64_t hash) {
  const std::uint64_t offset = static_cast<std::uint64_t>(frame) * sizeof hash;
  if (offset < start_ || offset >= start_ + window_.size()) window_ = read_at(file_, start_ = offset, hash_window);
  return std::string_view(window_).substr(offset - start_, sizeof hash) == bytes_of<std::uint64_t>({&hash, 1});
}

}  // namespace restep
