#pragma once

#include <string>
#include <string_view>

#include "base/csv.hpp"

namespace restep {

// Reads the numbers of one table. "1,234" alone could be either of two, so the whole table settles its decimal mark.
class TableNumbers {
 public:
  TableNumbers(const SourceFile& file, char separator) : file_(file), separator_(separator) {}

  // Wants to see every cell before it reads one. Refuses a table that mixes decimal points and commas.
  void observe(const CsvCell& cell);
  // NaN for an empty cell. `column` is for messages.
  double read(const CsvCell& cell, std::string_view column) const;
  float read_float(const CsvCell& cell, std::string_view column) const;

 private:
  // As C writes it: with a decimal point, and no groups.
  std::string plain(const CsvCell& cell) const;
  char decimal_mark(const CsvCell& cell) const;

  const SourceFile& file_;
  char separator_;
  char mark_ = 0;
  CsvCell witness_;  // The first cell that showed the mark.
};

}  // namespace restep
