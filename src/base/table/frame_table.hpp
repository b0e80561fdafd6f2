#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/table/header.hpp"
#include "base/table/numbers.hpp"

namespace restep {

// The rows of a table that has a frame or a time in each: another program's poses, or an input log. It skips blank
// rows, comments, a row of units and repeated headers.
class FrameTable {
 public:
  using Cells = std::vector<CsvCell>;

  // `rate` turns times into frames. Refuses a table that has no rows, or rows of the wrong width.
  FrameTable(TableHeader header, double rate, std::vector<std::size_t> number_columns,
             std::optional<std::size_t> name_column = {});

  void for_each_row(const std::function<void(const Cells&)>& visit) const;
  // These refuse a cell that is no number. An empty one is NaN.
  std::int64_t frame(const Cells& cells) const;
  double number(const Cells& cells, std::size_t column) const { return numbers_.read(cells[column], title(column)); }
  float single(const Cells& cells, std::size_t column) const {
    return numbers_.read_float(cells[column], title(column));
  }
  // It also takes "true", "no" and the like.
  double number_or_flag(const Cells& cells, std::size_t column) const;
  Location place(const CsvCell& cell) const { return location_of_offset(*header_.file, cell.offset); }

 private:
  const std::string& title(std::size_t column) const { return header_.cells[column].text; }
  bool holds_data(const Cells& cells) const;
  bool holds_units(const Cells& cells) const;
  void check_width(const Cells& cells) const;

  TableHeader header_;
  TableNumbers numbers_;
  double rate_;
  bool counts_frames_;
  std::size_t clock_;
  std::vector<std::size_t> number_columns_;  // With the clock.
  std::optional<std::size_t> name_column_;
};

}  // namespace restep
