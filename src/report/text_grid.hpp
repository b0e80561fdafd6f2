#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/node.hpp"
#include "base/text.hpp"

namespace restep {

// A table for people, of plain text.
struct TextGrid {
  struct Column {
    std::string heading;
    bool is_text = false;    // Numbers stand to the right.
    bool is_detail = false;  // Files show it, and the terminal doesn't.
    std::string meaning;     // A page explains it below the table.
  };
  std::vector<Column> columns;
  std::vector<Strings> rows;
  std::optional<std::size_t> marked;  // The row that a page highlights.
  std::set<std::size_t> failing;      // The rows that a page shows in red.
};

std::string aligned_table(const TextGrid& grid);
std::string markdown_table(const TextGrid& grid);
std::string html_table(const TextGrid& grid);
// For programs: a line for each table, under the keys of the first, with every digit. Null is an empty cell.
std::string csv_table(const std::vector<Node>& rows);

// Text that Markdown shows as it is, on one line.
std::string markdown_text(std::string_view text);
// Text without quotes, and anything else as TOML.
std::string plain_value(const Node& value);
// Three significant digits, or "-" for NaN.
std::string rounded_number(double value);

}  // namespace restep
