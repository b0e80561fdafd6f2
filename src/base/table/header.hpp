#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/csv.hpp"

namespace restep {

// The row of titles in a table that a program or a spreadsheet wrote. `spellings` are the titles that a column may
// have, between spaces, as `title_key` gives them; the first that is there wins.
struct TableHeader {
  const SourceFile* file = nullptr;
  char separator = ',';
  std::size_t offset = 0;  // In the file. A caption may stand above it.
  std::vector<CsvCell> cells;

  std::vector<std::size_t> columns(std::string_view spellings) const;
  bool names(std::string_view spellings) const { return !columns(spellings).empty(); }
  // Refuses two such columns.
  std::optional<std::size_t> only_column(std::string_view spellings) const;
  std::optional<std::size_t> only_one(const std::vector<std::size_t>& found) const;
  bool counts_frames() const;
  bool has_clock() const;
  // The column of frames or, failing that, of times. Refuses a header that has neither.
  std::size_t clock() const;
  Location at() const { return location_of_offset(*file, offset); }
};

// "Pos_X (m)" gives "posx".
std::string title_key(std::string_view title);

// Tries each separator on the file's first lines. `rate` says whether a row has all the columns that the caller needs
// besides the clock, and how many of them. The result has no cells if no row looks like a header at all.
TableHeader find_header(const SourceFile& file,
                        const std::function<std::pair<bool, std::ptrdiff_t>(const TableHeader&)>& rate);

// Refuses degrees and milliseconds, which would turn into a puzzling difference. `unit` is a part of `cell`.
void check_unit(const SourceFile& file, const CsvCell& cell, std::string_view unit);

}  // namespace restep
