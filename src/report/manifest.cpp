#include "report/manifest.hpp"

#include <charconv>

#include "base/csv.hpp"
#include "report/text_table.hpp"

namespace restep {

namespace {

// The params stand between these two groups.
const Strings leading_columns{"seed", "status", "digest", "file"};
const Strings trailing_columns{"message", "inputs"};

bool is_own_column(const std::string& name) {
  return std::ranges::count(leading_columns, name) + std::ranges::count(trailing_columns, name) > 0;
}

}  // namespace

Manifest::Manifest(std::string path, const Strings& params, std::uint64_t inputs)
    : path_(std::move(path)), columns_(leading_columns), inputs_(hex(inputs)) {
  for (const std::string& name : params) columns_.push_back(is_own_column(name) ? "params." + name : name);
  columns_.insert(columns_.end(), trailing_columns.begin(), trailing_columns.end());
  if (is_regular_file(path_)) load();
}

void Manifest::load() {
  constexpr std::size_t most_bytes = std::size_t{2} << 30;
  const SourceFile file = read_text_file(path_, most_bytes);
  CsvRows reader(file, ',');
  std::vector<CsvCell> cells;
  if (reader.next(cells) && (cells.size() < 2 || cells[0].text != columns_[0] || cells[1].text != columns_[1]))
    refuse_file(path_,
                "this file isn't a manifest, and would be overwritten; move it, or name another with --manifest");
  while (reader.next(cells)) {
    // Whatever is skipped here is simply run again.
    if (cells.size() != columns_.size() || cells.back().text != inputs_) continue;
    std::int64_t seed = 0;
    const std::string_view digits = cells[0].text;
    const auto status = from_word<SeedStatus>(cells[1].text);
    if (!status || std::from_chars(digits.begin(), digits.end(), seed).ec != std::errc()) continue;
    const std::size_t message = cells.size() - trailing_columns.size();
    SeedRow& row = rows[seed] = {.status = *status,
                                 .digest = cells[2].text,
                                 .file = without_formula_guard(cells[3].text),
                                 .message = without_formula_guard(cells[message].text)};
    for (std::size_t i = leading_columns.size(); i < message; ++i) row.params.push_back(cells[i].text);
  }
}

void Manifest::save() const {
  TextTable table(path_, TableStyle::csv, columns_);
  const std::size_t params = columns_.size() - leading_columns.size() - trailing_columns.size();
  for (const auto& [seed, row] : rows) {
    table.add_encoded(std::to_string(seed));
    for (const std::string& text : {word(row.status), row.digest, row.file}) table.add_text(text);
    for (std::size_t i = 0; i < params; ++i) table.add_encoded(i < row.params.size() ? row.params[i] : "");
    table.add_text(row.message);
    table.add_text(inputs_);
    table.end_row();
  }
  table.commit();
}

}  // namespace restep
