#pragma once

#include <cstdint>
#include <string>

#include "base/io/files.hpp"
#include "model/entities.hpp"

namespace restep {

// A run's hashes from frame 0 on, in a file, so that memory doesn't grow with the run and another process can read
// them.
class HashLog {
 public:
  void add(std::uint64_t hash);
  // For a HashReader, once all are added.
  int descriptor();

 private:
  ScratchFile file_;
  std::string pending_;
};

class HashReader {
 public:
  explicit HashReader(int file) : file_(file) {}
  bool matches(FrameNumber frame, std::uint64_t hash);

 private:
  int file_;
  std::uint64_t start_ = 0;
  std::string window_;
};

}  // namespace restep
