#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/io/files.hpp"

namespace restep {

// The container of traces and snapshots: a signature, a version, and zstd blocks with chained checksums.
struct BlockFormat {
  std::string_view signature;  // 12 bytes
  const char* noun;
};

// Like PNG's, a signature shows whether line ends were converted or the file was read as text.
constexpr BlockFormat trace_format{.signature = "\x89RSTRACE\r\n\x1a\n", .noun = "trace"};
constexpr BlockFormat snapshot_format{.signature = "\x89RSSTATE\r\n\x1a\n", .noun = "snapshot"};

using ByteSink = std::function<void(std::string_view)>;

class BlockWriter {
 public:
  BlockWriter(const BlockFormat& format, ByteSink sink, int compression_level = 1);
  void add(std::string_view payload);
  void add_last(std::string_view payload);

 private:
  void add_block(std::string_view payload, bool last);

  ByteSink sink_;
  int level_;
  std::uint64_t checksum_;
};

class BlockReader {
 public:
  // Checks the whole file first, so that nothing is done with a part of a damaged one.
  BlockReader(const BlockFormat& format, const std::string& path);
  std::uint32_t version() const { return version_; }
  bool at_last() const { return next_ == last_; }
  std::string next();
  std::string last() const;

 private:
  std::string unpack(std::uint64_t& offset) const;

  std::string path_;
  Descriptor file_;
  std::uint32_t version_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t last_ = 0;
};

// A whole file of a format version that this build can't read. Unlike a damaged one, it must not be replaced unasked.
struct NewerFormat : Error {
  using Error::Error;
};

// By its first bytes, damaged or not.
bool has_signature(const BlockFormat& format, const std::string& path);

}  // namespace restep
