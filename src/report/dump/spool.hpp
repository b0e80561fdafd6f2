#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "base/archive.hpp"
#include "base/io/files.hpp"

namespace restep {

// Records to be read again in order: in memory while they are few, and then on disk.
class Spool {
 public:
  template <class... T>
  void add(const T&... values) {
    tail_(values...);
    ++records_;
    if (tail_.bytes().size() > chunk_bytes) spill();
  }
  std::uint64_t size() const { return records_; }
  // Calls `read` once for each record, which it must read whole.
  void for_each(const std::function<void(Reader&)>& read) const;
  // The records' bytes, many at a time.
  void for_each_chunk(const std::function<void(std::string_view)>& read) const;

 private:
  static constexpr std::size_t chunk_bytes = std::size_t{1} << 16;
  void spill();

  std::optional<ScratchFile> file_;
  Writer tail_;
  std::uint64_t records_ = 0;
};

}  // namespace restep
