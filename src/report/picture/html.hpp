#pragma once

#include <string>
#include <vector>

#include "report/picture/picture_options.hpp"
#include "trace/compare.hpp"

namespace restep {

class Recording;

// The viewer, with the run in it.
std::string draw_page(const Recording& recording, const PictureOptions& options);

// The viewer with `expected` as a ghost over `actual`, opened at the first difference.
std::string draw_diff_page(const Recording& expected, const Recording& actual, const Comparison& comparison,
                           const PictureOptions& options);

struct IndexEntry {
  std::string scene;
  std::string page;    // Relative to the index; empty if there is none.
  std::string report;  // As the terminal shows it, without colour.
};

// The index of `test --html` or `diff --against --html`. `totals` is the terminal's last line.
void write_index_page(const std::string& path, const char* command, const std::string& totals,
                      const std::vector<IndexEntry>& failures);
// Deletes the pages that the last index at that path linked to, and no other file.
void remove_linked_pages(const std::string& index);

}  // namespace restep
