#pragma once

#include <string>
#include <vector>

#include "trace/compare.hpp"

namespace restep {

class Recording;

// The viewer, with the run in it.
std::string draw_page(const Recording& recording);

// The viewer with `expected` as a ghost over `actual`, opened at the first difference. It reads both sources from their
// first frames to their ends, so they must be fresh ones.
void write_diff_page(const std::string& path, FrameSource& expected, FrameSource& actual, const Comparison& comparison);

struct IndexEntry {
  std::string scene;
  std::string page;    // Relative to the index; empty if there is none.
  std::string report;  // As the terminal shows it, without colour.
};

// The failures of `test --html`.
void write_index_page(const std::string& path, const std::vector<IndexEntry>& failures);

}  // namespace restep
