#include "report/csv_text.hpp"

#include "base/csv.hpp"

namespace restep {

std::string csv_cell(std::string_view text) {
  return csv_quoted((needs_formula_guard(text) ? "'" : "") + std::string(text));
}

std::string csv_quoted(const std::string& cell) {
  // Other programs split at semicolons or tabs, and trim what isn't quoted.
  const bool plain = cell.find_first_of(",;\t\"\r\n") == std::string::npos && trim(cell).size() == cell.size();
  return plain ? cell : '"' + replace_all(cell, "\"", "\"\"") + '"';
}

}  // namespace restep
