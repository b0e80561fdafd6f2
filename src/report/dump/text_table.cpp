#include "report/dump/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/csv.hpp"
#include "base/json.hpp"

namespace restep {

namespace {

constexpr std::size_t table_buffer_size = std::size_t{1} << 16;
constexpr std::size_t longest_number = 32;
constexpr std::size_t longest_row_end = 2;

}  // namespace

TextTable::TextTable(const std::string& path, TableStyle style, const Strings& columns, std::string* kept)
    : kept_(kept), style_(style) {
  if (kept == nullptr) file_.emplace(path);
  for (const std::string& column : columns) {
    if (style == TableStyle::csv) {
      leads_.emplace_back(leads_.empty() ? "" : ",");
      add_text(column);
    } else {
      leads_.push_back(fmt::format("{}{}:", leads_.empty() ? '{' : ',', to_json(column, false)));
    }
  }
  if (style == TableStyle::csv) end_row();
}

std::string TextTable::encode(std::string_view text) const {
  if (style_ == TableStyle::csv) return csv_cell(text);
  return text.empty() ? "null" : to_json(std::string(text), false);
}

char* TextTable::begin_cell(std::size_t size) {
  const std::string& lead = leads_[column_++];
  const std::size_t needed = used_ + lead.size() + size + longest_row_end;
  if (needed > buffer_.size()) buffer_.resize(2 * needed);
  for (const char c : lead) buffer_[used_++] = c;
  return buffer_.data() + used_;
}

void TextTable::add_encoded(std::string_view cell) {
  std::ranges::copy(cell, begin_cell(cell.size()));
  used_ += cell.size();
}

template <class Real>
void TextTable::add_real(Real value) {
  const bool json = style_ == TableStyle::json_lines;
  if (value == 0) {
    // JSON readers take "-0" for a whole number, and lose its sign.
    const std::string_view negative_zero = json ? "-0.0" : "-0";
    add_encoded(std::signbit(value) ? negative_zero : "0");
  } else if (!std::isfinite(value)) {
    add_encoded(json ? "null" : shortest(value));
  } else {
    char* start = begin_cell(longest_number);
    used_ += static_cast<std::size_t>(std::to_chars(start, start + longest_number, value).ptr - start);
  }
}

void TextTable::add_number(float value) { add_real(value); }

void TextTable::add_number(double value) { add_real(value); }

void TextTable::skip() {
  if (style_ == TableStyle::csv) {
    add_encoded("");
  } else {
    ++column_;
  }
}

void TextTable::end_row() {
  if (style_ == TableStyle::json_lines) buffer_[used_++] = '}';
  buffer_[used_++] = '\n';
  column_ = 0;
  if (used_ > table_buffer_size) flush();
}

void TextTable::flush() {
  if (file_) {
    file_->write({buffer_.data(), used_});
  } else {
    kept_->append(buffer_.data(), used_);
  }
  used_ = 0;
}

void TextTable::commit() {
  flush();
  if (file_) file_->commit();
}

}  // namespace restep
