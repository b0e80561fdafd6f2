#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/entities.hpp"

namespace restep {

// Appends a run's hashes to an open file, so that memory doesn't grow with the run and another process can read them.
class HashLog {
 public:
  explicit HashLog(int file) : file_(file) {}
  void add(std::uint64_t hash);
  void flush();

 private:
  int file_;
  std::string pending_;
};

// The first frame at which two logs differ, or which only one of them has.
std::optional<FrameNumber> first_mismatch(int one_file, int other_file);

}  // namespace restep
