#include "report/dump/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "base/csv.hpp"
#include "base/io/files.hpp"
#include "base/io/output_file.hpp"
#include "base/table/numbers.hpp"

namespace restep {
namespace {

using Cells = std::vector<CsvCell>;

// In a new manifest, the params stand between these two groups.
const Strings leading_columns{"seed", "status", "digest", "file"};
const Strings trailing_columns{"message", "inputs"};

bool is_own_column(const std::string& name) {
  return std::ranges::count(leading_columns, name) + std::ranges::count(trailing_columns, name) > 0;
}

// A manifest as a spreadsheet may have saved it: with any separator, columns in any order, and more of them.
struct SavedManifest {
  SavedManifest(const SourceFile& file, const Strings& known_columns) {
    constexpr int most_title_lines = 100;
    std::size_t offset = 0;
    for (int line = 0; line <= most_title_lines && offset < file.text.size(); ++line) {
      for (const char tried : {',', ';', '\t', '|'}) {
        CsvRows reader(file, separator = tried, offset);
        Cells header;
        if (!Problems().attempt([&] { reader.next(header); }) || !take_titles(header, known_columns)) continue;
        read_rows(reader, header, file);
        return;
      }
      offset = std::min(file.text.find('\n', offset), file.text.size()) + 1;
    }
    refuse_file(file.path,
                "this file isn't a manifest, and would be overwritten; move it, or name another with --manifest");
  }

  // Empty if the row is short, or there is no such column.
  CsvCell cell(const Cells& row, const std::string& title) const {
    const auto place = static_cast<std::size_t>(std::ranges::find(titles, title) - titles.begin());
    return place < std::min(row.size(), titles.size()) ? row[place] : CsvCell{.offset = row.front().offset};
  }

  char separator = ',';
  Strings titles;
  std::vector<Cells> rows;

 private:
  // Returns whether they are a manifest's.
  bool take_titles(const Cells& header, const Strings& known) {
    titles.clear();
    for (const CsvCell& cell : header) {
      const std::string title = without_formula_guard(cell.text);
      const auto in_any_case = std::ranges::find(known, lower(trim(title)), lower);
      const bool respelled = std::ranges::count(known, title) == 0 && in_any_case != known.end() &&
                             std::ranges::count(header, *in_any_case, &CsvCell::text) == 0;
      titles.push_back(respelled ? *in_any_case : title);
    }
    return std::ranges::count(titles, "seed") > 0 && std::ranges::count(titles, "status") > 0;
  }

  void read_rows(CsvRows& reader, const Cells& header, const SourceFile& file) {
    std::vector<bool> is_used(titles.size());
    for (Cells row; reader.next(row);) {
      if (std::ranges::equal(row, header, {}, &CsvCell::text, &CsvCell::text)) continue;
      while (!row.empty() && row.back().text.empty()) row.pop_back();
      if (row.size() > titles.size())
        refuse(location_of_offset(file, row[titles.size()].offset),
               "this cell has no column title; add one, or put quotes round a value that holds a comma");
      for (std::size_t i = 0; i < row.size(); ++i) is_used[i] = is_used[i] || !row[i].text.empty();
      if (!row.empty()) rows.push_back(row);
    }
    for (std::size_t i = 0; i < titles.size(); ++i) {
      if ((!titles[i].empty() || is_used[i]) && std::ranges::count(titles, titles[i]) > 1)
        refuse(location_of_offset(file, header[i].offset), "two columns are titled `{}`; rename one", titles[i]);
    }
    while (titles.back().empty() && !is_used[titles.size() - 1]) titles.pop_back();
  }
};

// "1..5, 9"
std::string seed_ranges(const std::set<std::int64_t>& seeds) {
  Strings ranges;
  for (auto next = seeds.begin(); next != seeds.end();) {
    const std::int64_t first = *next;
    std::int64_t last = first;
    for (++next; next != seeds.end() && *next == last + 1; ++next) ++last;
    ranges.push_back(first == last ? std::to_string(first) : fmt::format("{}..{}", first, last));
  }
  return first_few(ranges, 10, ", ");
}

}  // namespace

Manifest::Manifest(std::string path, const Strings& params, const Strings& probes, Strings input_hashes)
    : path_(std::move(path)), columns_(leading_columns), input_hashes_(std::move(input_hashes)) {
  for (const std::string& name : params) param_columns_.push_back(is_own_column(name) ? "params." + name : name);
  columns_.insert(columns_.end(), param_columns_.begin(), param_columns_.end());
  columns_.insert(columns_.end(), trailing_columns.begin(), trailing_columns.end());
  Strings outcomes{"frames", "failed"};
  outcomes.insert(outcomes.end(), probes.begin(), probes.end());
  for (const std::string& name : outcomes)
    columns_.push_back(outcome_columns_.emplace_back(std::ranges::count(columns_, name) != 0 ? "final." + name : name));
  if (is_regular_file(path_)) load();
}

void Manifest::load() {
  constexpr std::size_t most_bytes = std::size_t{2} << 30;
  const SourceFile file = read_text_file(path_, most_bytes);
  if (trim(file.text).empty()) return;
  const SavedManifest saved(file, columns_);
  Strings users_columns = saved.titles;
  std::erase_if(users_columns, [&](const std::string& title) { return std::ranges::count(columns_, title) != 0; });
  TableNumbers numbers(file, saved.separator);
  for (const Cells& row : saved.rows) {
    for (const std::string& title : param_columns_)
      Problems().attempt([&] { numbers.observe(saved.cell(row, title)); });
  }

  // "5,606.74" is written as 5606.74 again. What isn't a number stays as it is.
  const auto number_text = [&](const Cells& row, const std::string& title) {
    const CsvCell cell = saved.cell(row, title);
    double value = NAN;
    Problems().attempt([&] { value = numbers.read(cell, title); });
    return std::isnan(value) ? cell.text : shortest(value);
  };
  std::set<std::int64_t> dropped;
  for (const Cells& row : saved.rows) {
    const double seed_value = numbers.read(saved.cell(row, "seed"), "seed");
    if (!(std::abs(seed_value) <= 9e15) || seed_value != std::floor(seed_value))
      refuse(location_of_offset(file, row.front().offset),
             "this row has no seed, and would be lost; move it to another file");
    const auto seed = static_cast<std::int64_t>(seed_value);
    const std::optional<SeedStatus> status = from_word<SeedStatus>(saved.cell(row, "status").text);
    if (!status || std::ranges::count(input_hashes_, lower(saved.cell(row, "inputs").text)) == 0) {
      dropped.insert(seed);
      continue;
    }
    SeedRow& kept = rows[seed] = {.status = *status,
                                  .digest = saved.cell(row, "digest").text,
                                  .file = without_formula_guard(saved.cell(row, "file").text),
                                  .message = without_formula_guard(saved.cell(row, "message").text)};
    for (const std::string& title : param_columns_) kept.params.push_back(number_text(row, title));
    kept.frames = saved.cell(row, outcome_columns_[0]).text;
    kept.failed = without_formula_guard(saved.cell(row, outcome_columns_[1]).text);
    for (std::size_t i = 2; i < outcome_columns_.size(); ++i)
      kept.finals.push_back(number_text(row, outcome_columns_[i]));
    for (const std::string& title : users_columns) users_cells_[seed][title] = saved.cell(row, title).text;
  }
  if (!dropped.empty()) warn_of_dropped(dropped, file, !users_columns.empty());
  // With no row left, a column that we don't know is more likely an old param than the user's.
  if (rows.empty() && !dropped.empty()) return;
  for (const std::string& title : std::exchange(columns_, saved.titles)) {
    if (std::ranges::count(columns_, title) == 0) columns_.push_back(title);
  }
}

void Manifest::warn_of_dropped(const std::set<std::int64_t>& seeds, const SourceFile& file, bool has_users_columns) {
  std::string message =
      fmt::format("dropped the rows of {} ({}), which were made from another scene, other options or another engine",
                  counted(seeds.size(), "seed"), seed_ranges(seeds));
  if (has_users_columns) {
    std::string copy = path_ + ".old";
    for (int number = 2; path_exists(copy); ++number) copy = fmt::format("{}.old{}", path_, number);
    write_file(copy, file.text, Durability::synced);
    message += fmt::format("; they have other columns too, so the old manifest is kept as {}", copy);
  }
  warnings.push_back(warning_at({.file = &file}, message));
}

void Manifest::save() const {
  if (path_.empty()) return;
  OutputFile file(path_, Durability::synced);
  // Numbers and the user's own cells are quoted if they must be, but otherwise stay as they are.
  const auto write_row = [&](const std::function<std::string(const std::string&)>& cell_under) {
    Strings cells;
    for (const std::string& title : columns_) cells.push_back(cell_under(title));
    file.write(join(cells, ",") + "\n");
  };
  write_row(csv_cell);
  for (const auto& [seed, row] : rows) {
    std::map<std::string, std::string> cells{{"seed", std::to_string(seed)},     {"status", word(row.status)},
                                             {"digest", csv_cell(row.digest)},   {"file", csv_cell(row.file)},
                                             {"message", csv_cell(row.message)}, {"inputs", input_hashes_.front()}};
    for (std::size_t i = 0; i < row.params.size(); ++i) cells[param_columns_.at(i)] = csv_quoted(row.params[i]);
    cells[outcome_columns_[0]] = csv_quoted(row.frames);
    cells[outcome_columns_[1]] = csv_cell(row.failed);
    for (std::size_t i = 0; i < row.finals.size(); ++i) cells[outcome_columns_.at(i + 2)] = csv_quoted(row.finals[i]);
    if (const auto own = users_cells_.find(seed); own != users_cells_.end()) {
      for (const auto& [title, text] : own->second) cells[title] = csv_quoted(text);
    }
    write_row([&](const std::string& title) { return cells[title]; });
  }
  file.commit();
}

}  // namespace restep
