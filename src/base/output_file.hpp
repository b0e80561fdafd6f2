#pragma once

#include "base/files.hpp"

namespace restep {

// The reader of standard output has gone, as `head` does. Not a failure.
struct ClosedPipe : std::exception {};

// Appears whole on `commit`, or not at all, however the process ends. "-" is standard output.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  // For formats that go back to fill in a size. Only a regular file allows it.
  void overwrite(std::uint64_t offset, std::string_view bytes);
  void commit();

 private:
  void flush();
  void send(std::string_view bytes);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;     // With links followed. Empty for a pipe or a device, which is written directly.
  std::string temporary_;  // Set while the data has a name that isn't its own.
  Descriptor file_;
  std::string buffer_;
};

void write_file(const std::string& path, std::string_view bytes);

}  // namespace restep
