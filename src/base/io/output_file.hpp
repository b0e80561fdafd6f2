#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/io/compression.hpp"
#include "base/io/files.hpp"

namespace restep {

enum class Durability : std::uint8_t {
  cached,  // For a file that can be made again.
  synced,  // It is on the disk when `commit` returns, so it survives a power cut.
};

// A file that appears whole on `commit`, or not at all, however the process ends. "-" is standard output.
// A name that ends in .gz or .zst is compressed.
// If it is a pipe whose reader goes away, as `head` does, the rest is dropped. That is no error.
class OutputFile {
 public:
  explicit OutputFile(std::string path, Durability durability = Durability::cached);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  // For formats that go back to fill in a size. Only a regular file allows it.
  void overwrite(std::uint64_t offset, std::string_view bytes);
  void commit();

 private:
  void flush();
  bool rename_into_place();
  void send(std::string_view bytes, bool is_last = false);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;     // With links followed. Empty for a pipe or a device, which is written directly.
  std::string temporary_;  // Set while the data has a name that isn't its own.
  Descriptor file_;
  std::string buffer_;
  std::unique_ptr<Compressor> compressor_;
  Durability durability_;
  bool has_lost_reader_ = false;
};

void write_file(const std::string& path, std::string_view bytes, Durability durability = Durability::cached);

// Whether standard output is a pipe that nobody reads any more.
bool standard_output_is_closed();

}  // namespace restep
