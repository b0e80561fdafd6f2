#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/csv.hpp"
#include "trace/frame.hpp"

namespace restep {

// Where another program's table keeps what.
struct TableHeader {
  char separator = ',';
  std::size_t offset = 0;  // Of the header's row; a title may stand above it.
  Strings titles;

  std::size_t body = 0;
  std::size_t clock = 0;  // The column of frames or, failing that, of times.
  bool counts_frames = true;
  std::array<std::optional<std::size_t>, BodyState::field_count> fields;
};

// Refuses degrees and milliseconds, which would turn into a puzzling difference. `unit` is a part of `cell`.
void check_unit(const SourceFile& file, const CsvCell& cell, std::string_view unit);

// Refuses a table with no usable header, and says what it lacks.
TableHeader find_header(const SourceFile& file);

}  // namespace restep
