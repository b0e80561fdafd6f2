#include "base/table/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace restep {

namespace {

constexpr char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

// Spreadsheets and typists spell signs and digit groups in many ways. A group's separator becomes a space.
std::string ascii_number(std::string_view cell) {
  if (cell.starts_with('\'')) cell.remove_prefix(1);
  std::string text = replace_all(trim(cell), "'", " ");
  // Accounting formats write -1 as "(1)" or "1-".
  if (text.size() > 2 && text.starts_with('(') && text.ends_with(')')) text = "-" + text.substr(1, text.size() - 2);
  if (text.size() > 1 && text.ends_with('-')) text = "-" + text.substr(0, text.size() - 1);
  if (std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; })) return text;
  // The full-width forms of "+,-./0123456789", which East Asian input methods type.
  for (char c = '+'; c <= '9'; ++c)
    text = replace_all(text, std::string("\xef\xbc") + static_cast<char>(c - '+' + 0x8b), {&c, 1});
  for (const char* minus : {"\u2212", "\u2013"}) text = replace_all(text, minus, "-");
  for (const char* gap : {"\u00a0", "\u202f", "\u2009", "\u2019"}) text = replace_all(text, gap, " ");
  return text;
}

// Whether this is a whole number such as "12,345,678".
bool is_grouped(std::string_view text, char separator) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text.size() - i) % 4 == 0 ? text[i] != separator : !is_digit(text[i])) return false;
  }
  return true;
}

// The decimal mark that this number can only be read with, or 0.
char mark_shown_by(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos || text.find_first_not_of("0123456789+-.,eE ") != std::string_view::npos) return 0;
  return text.find(text[last]) != last || is_grouped(text, text[last]) ? '\0' : text[last];
}

}  // namespace

void TableNumbers::observe(const CsvCell& cell) {
  if (cell.text.find_first_of(mark_ == 0 ? ".," : mark_ == '.' ? "," : ".") == std::string::npos) return;
  const char mark = mark_shown_by(ascii_number(cell.text));
  if (mark == 0 || mark == mark_) return;
  if (mark_ != 0) {
    refuse(location_of_offset(file_, cell.offset),
           "`{}` and `{}` on line {} have different decimal marks; write all numbers with the same one", cell.text,
           witness_.text, location_of_offset(file_, witness_.offset).line);
  }
  mark_ = mark;
  witness_ = cell;
}

char TableNumbers::decimal_mark(const CsvCell& cell) const {
  if (mark_ != 0) return mark_;
  if (cell.text.find(',') == std::string::npos) return '.';
  if (separator_ != ';' && is_grouped(ascii_number(cell.text), ',')) {
    refuse(location_of_offset(file_, cell.offset),
           "the comma in `{}` may mark decimals or thousands; write it with a decimal point, and no groups", cell.text);
  }
  return ',';
}

std::string TableNumbers::plain(const CsvCell& cell) const {
  // Most cells are plain already.
  if (mark_ != ',' && cell.text.find_first_not_of("0123456789.-e") == std::string::npos && !cell.text.ends_with('-'))
    return cell.text;
  const char mark = decimal_mark(cell);
  std::string text = ascii_number(cell.text);
  const std::string_view whole = std::string_view(text).substr(0, text.find(mark));
  for (const char separator : {other_mark(mark), ' '}) {
    if (!is_grouped(whole, separator)) continue;
    text = replace_all(whole, {&separator, 1}, "") + text.substr(whole.size());
    break;
  }
  if (text.find(other_mark(mark)) != std::string::npos) return "?";
  std::ranges::replace(text, mark, '.');
  return text;
}

double TableNumbers::read(const CsvCell& cell, std::string_view column) const {
  if (const auto value = parse_number(plain(cell))) return *value;
  constexpr std::array<std::string_view, 7> blanks{"", "-", "na", "n/a", "#n/a", "null", "none"};
  if (std::ranges::find(blanks, lower(trim(cell.text))) != blanks.end()) return NAN;
  refuse(location_of_offset(file_, cell.offset), "`{}` needs a number here, not `{}`", column, cell.text.substr(0, 60));
}

float TableNumbers::read_float(const CsvCell& cell, std::string_view column) const {
  // By way of a double, a few floats would round to their neighbours.
  const std::string text = plain(cell);
  float value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? value : static_cast<float>(read(cell, column));
}

}  // namespace restep
