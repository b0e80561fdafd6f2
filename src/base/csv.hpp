#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace restep {

// Whether a spreadsheet would run this text. Marks already in front don't count, so that a guard can be taken off.
constexpr bool needs_formula_guard(std::string_view text) {
  const std::size_t start = text.find_first_not_of("' ");
  return start != std::string_view::npos && std::string_view("=+-@\t\r").find(text[start]) != std::string_view::npos;
}

inline std::string without_formula_guard(const std::string& cell) {
  return cell.starts_with('\'') && needs_formula_guard(cell) ? cell.substr(1) : cell;
}

// A cell's exact text, quoted if it must be.
std::string csv_quoted(const std::string& cell);
// Text as one cell: quoted if it must be, and with a leading `'` if a spreadsheet would run it as a formula.
std::string csv_cell(std::string_view text);

struct CsvCell {
  std::string text;        // Without its quotes or, if it had none, trimmed.
  std::size_t offset = 0;  // In the file.
};

// Splits a file into rows of cells, as RFC 4180 has it. A space as the separator stands for any run of blanks.
class CsvRows {
 public:
  CsvRows(const SourceFile& file, char separator, std::size_t offset = 0)
      : file_(file), text_(file.text), separator_(separator), at_(offset) {}
  // False at the end of the file.
  bool next(std::vector<CsvCell>& cells);

 private:
  CsvCell read_cell();
  std::string read_quoted();
  void skip_blanks();
  bool at_row_end() const { return at_ >= text_.size() || text_[at_] == '\n'; }
  bool at_cell_end() const;

  const SourceFile& file_;
  std::string_view text_;
  char separator_;
  std::size_t at_;
};

}  // namespace restep
