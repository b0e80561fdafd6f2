#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "base/io/output_file.hpp"

namespace restep {

// An archive of uncompressed entries with no dates, so that equal contents give equal bytes.
class ZipWriter {
 public:
  explicit ZipWriter(OutputFile& file);
  ZipWriter(const ZipWriter&) = delete;
  ZipWriter& operator=(const ZipWriter&) = delete;
  ~ZipWriter();

  // `size` is what will be written to the entry.
  void begin_entry(const std::string& name, std::uint64_t size);
  void write(std::string_view bytes);
  void close();

 private:
  void put(std::string_view bytes) noexcept;
  void check(int status) const;

  OutputFile& file_;
  void* archive_ = nullptr;
  std::exception_ptr failure_;  // Waits here, since it can't be thrown through C.
  // minizip goes back to each entry's header. While that is still in `pending_`, it costs no system call.
  std::string pending_;
  std::uint64_t sent_ = 0;
  std::uint64_t position_ = 0;
};

}  // namespace restep
