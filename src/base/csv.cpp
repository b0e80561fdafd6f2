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

bool CsvRows::next(std::vector<CsvCell>& cells) {
  cells.clear();
  if (at_ >= text_.size()) return false;
  for (bool more = true; more; ++at_) {
    cells.push_back(read_cell());
    more = !at_row_end();
  }
  return true;
}

CsvCell CsvRows::read_cell() {
  skip_blanks();
  const std::size_t start = at_;
  if (!at_row_end() && text_[at_] == '"') return {.text = read_quoted(), .offset = start};
  while (!at_cell_end()) ++at_;
  return {.text = std::string(trim(text_.substr(start, at_ - start))), .offset = start};
}

std::string CsvRows::read_quoted() {
  const std::size_t start = at_;
  do {
    at_ = text_.find('"', at_ + 1);
    if (at_ == std::string_view::npos) refuse(location_of_offset(file_, start), "this quote is never closed");
    ++at_;
  } while (at_ < text_.size() && text_[at_] == '"');
  std::string text = replace_all(text_.substr(start + 1, at_ - start - 2), "\"\"", "\"");
  if (separator_ != ' ') skip_blanks();
  if (!at_cell_end())
    refuse(location_of_offset(file_, start), "text follows this cell's closing quote; write a quote inside it as \"\"");
  return text;
}

void CsvRows::skip_blanks() {
  while (!at_row_end() && (text_[at_] == ' ' || (text_[at_] == '\t' && separator_ != '\t'))) ++at_;
}

bool CsvRows::at_cell_end() const {
  return at_row_end() || text_[at_] == separator_ || (separator_ == ' ' && text_[at_] == '\t');
}

}  // namespace restep
