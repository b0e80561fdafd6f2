#include "report/text_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/csv.hpp"
#include "base/toml.hpp"

namespace restep {

namespace {

// The headings come first.
std::vector<Strings> lines_of(const TextGrid& grid) {
  std::vector<Strings> lines(1);
  for (const TextGrid::Column& column : grid.columns) lines[0].push_back(column.heading);
  lines.insert(lines.end(), grid.rows.begin(), grid.rows.end());
  for (Strings& line : lines) line.resize(grid.columns.size());
  return lines;
}

std::string csv_value(const Node& value) {
  if (value.is_null() || std::isnan(value.number)) return "";
  return value.is_number() ? shortest(value.number) : csv_cell(plain_value(value));
}

}  // namespace

std::string aligned_table(const TextGrid& grid) {
  const std::vector<Strings> lines = lines_of(grid);
  std::vector<std::size_t> widths(grid.columns.size());
  for (const Strings& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], display_width(line[i]));
  }
  std::string text;
  for (const Strings& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (grid.columns[i].is_detail) continue;
      const std::string padding(widths[i] - display_width(line[i]), ' ');
      text += (grid.columns[i].is_text ? line[i] + padding : padding + line[i]) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string markdown_table(const TextGrid& grid) {
  Strings lines;
  for (Strings& line : lines_of(grid)) {
    for (std::string& cell : line) cell = markdown_text(cell);
    lines.push_back(join(line, " | "));
  }
  Strings rule;
  for (const TextGrid::Column& column : grid.columns) rule.emplace_back(column.is_text ? "---" : "---:");
  lines.insert(lines.begin() + 1, join(rule, " | "));
  return fmt::format("| {} |\n", join(lines, " |\n| "));
}

std::string html_table(const TextGrid& grid) {
  std::string html = "<table>\n";
  const std::vector<Strings> lines = lines_of(grid);
  for (std::size_t row = 0; row < lines.size(); ++row) {
    const char* style = "";
    if (row > 0 && grid.marked == row - 1) style = " class=\"marked\"";
    if (row > 0 && grid.failing.contains(row - 1)) style = " class=\"failing\"";
    html += fmt::format("<tr{}>", style);
    for (std::size_t i = 0; i < lines[row].size(); ++i)
      html += fmt::format("<{0}{1}>{2}</{0}>", row == 0 ? "th" : "td", grid.columns[i].is_text ? " class=\"text\"" : "",
                          escape_markup(lines[row][i]));
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string csv_table(const std::vector<Node>& rows) {
  if (rows.empty()) return "";
  Strings cells;
  for (const Node& column : rows.front().items) cells.push_back(csv_cell(column.key));
  std::string text = join(cells, ",") + "\n";
  for (const Node& row : rows) {
    cells.clear();
    for (const Node& column : rows.front().items) cells.push_back(csv_value(row[column.key]));
    text += join(cells, ",") + "\n";
  }
  return text;
}

std::string markdown_text(std::string_view text) {
  const auto is_letter = [&](std::size_t i) { return i < text.size() && text[i] >= 'a' && text[i] <= 'z'; };
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool within_word = c == '_' && is_letter(i - 1) && is_letter(i + 1);  // There it means nothing.
    const bool special = !within_word && std::string_view("\\`*_[]<>|&~$#@").find(c) != std::string_view::npos;
    escaped += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, is_control(c) ? ' ' : c);
  }
  return escaped;
}

std::string plain_value(const Node& value) { return value.is_text() ? value.text : toml_value(value); }

std::string rounded_number(double value) {
  if (std::isnan(value)) return "-";
  return std::abs(value) >= 999.5 && std::abs(value) < 1e7 ? fmt::format("{:.0f}", value)
                                                           : fmt::format("{:.3g}", value);
}

}  // namespace restep
