#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/io/output_file.hpp"

namespace restep {

enum class TableStyle : std::uint8_t { csv, json_lines };

// Writes rows as CSV or as JSON Lines, a cell at a time, in the order of the columns.
class TextTable {
 public:
  // With `kept`, the text goes there, and no file is written.
  TextTable(const std::string& path, TableStyle style, const Strings& columns, std::string* kept = nullptr);

  // Text as `add_encoded` takes it, so that what repeats is quoted only once. Empty text is an absent value.
  std::string encode(std::string_view text) const;
  void add_encoded(std::string_view cell);
  void add_text(std::string_view text) { add_encoded(encode(text)); }
  void add_number(float value);
  void add_number(double value);
  // An empty cell in CSV, and no key in JSON.
  void skip();
  void end_row();
  void commit();

 private:
  // Writes what leads the next cell, and returns where up to `size` bytes of it may go.
  char* begin_cell(std::size_t size);
  template <class Real>
  void add_real(Real value);

  void flush();

  std::optional<OutputFile> file_;
  std::string* kept_;
  TableStyle style_;
  Strings leads_;  // What stands before each column's cell: `,` or `,"key":`.
  std::size_t column_ = 0;
  std::string buffer_;
  std::size_t used_ = 0;
};

}  // namespace restep
