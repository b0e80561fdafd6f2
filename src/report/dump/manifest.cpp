#include "report/dump/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <set>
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
        if (!succeeds([&] { reader.next(header); }) || !take_titles(header, known_columns)) continue;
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

// A cell with the names of expectations.
constexpr std::string_view between_names = " | ";
constexpr std::string_view unknown_cell = "?";

Strings names_in(const CsvCell& cell) {
  if (cell.text.empty()) return {};
  return split(replace_all(without_formula_guard(cell.text), between_names, "\n"), '\n');
}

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

Manifest::Manifest(std::string path, const ManifestLayout& layout)
    : path_(std::move(path)), columns_(leading_columns), variants_(layout.variants) {
  for (const std::string& name : layout.params) param_columns_.push_back(is_own_column(name) ? "params." + name : name);
  columns_.insert(columns_.end(), param_columns_.begin(), param_columns_.end());
  columns_.insert(columns_.end(), trailing_columns.begin(), trailing_columns.end());
  Strings outcomes{"frames", "failed"};
  outcomes.insert(outcomes.end(), layout.probes.begin(), layout.probes.end());
  for (const std::string& name : outcomes)
    columns_.push_back(outcome_columns_.emplace_back(std::ranges::count(columns_, name) != 0 ? "final." + name : name));
  skipped_column_ = std::ranges::count(columns_, "skipped") != 0 ? "expectations.skipped" : "skipped";
  columns_.push_back(skipped_column_);
  for (const std::string& key : layout.varied)
    columns_.push_back(varied_columns_.emplace_back(std::ranges::count(columns_, key) != 0 ? "vary." + key : key));
  own_columns_ = columns_;
  if (is_regular_file(path_)) load();
}

void Manifest::load() {
  constexpr std::size_t most_bytes = std::size_t{2} << 30;
  const SourceFile file = read_text_file(path_, most_bytes);
  if (trim(file.text).empty()) return;
  const SavedManifest saved(file, columns_);
  Strings users_columns = saved.titles;
  std::erase_if(users_columns, [&](const std::string& title) { return std::ranges::count(columns_, title) != 0; });
  const bool has_skipped_column = std::ranges::count(saved.titles, skipped_column_) != 0;
  TableNumbers numbers(file, saved.separator);
  for (const Cells& row : saved.rows) {
    for (const std::string& title : param_columns_) succeeds([&] { numbers.observe(saved.cell(row, title)); });
  }

  // "5,606.74" is written as 5606.74 again. What isn't a number stays as it is.
  const auto number_text = [&](const Cells& row, const std::string& title) {
    const CsvCell cell = saved.cell(row, title);
    double value = NAN;
    succeeds([&] { value = numbers.read(cell, title); });
    return std::isnan(value) ? cell.text : shortest(value);
  };
  std::map<std::string, std::size_t> variant_places;
  for (std::size_t i = 0; i < variants_.size(); ++i) {
    for (const std::string& hash : variants_[i].input_hashes) variant_places[hash] = i;
  }
  for (const Cells& row : saved.rows) {
    const double seed_value = numbers.read(saved.cell(row, "seed"), "seed");
    if (!(std::abs(seed_value) <= 9e15) || seed_value != std::floor(seed_value))
      refuse(location_of_offset(file, row.front().offset),
             "this row has no seed, and would be lost; move it to another file");
    const auto seed = static_cast<std::int64_t>(seed_value);
    const std::optional<SeedStatus> status = from_word<SeedStatus>(saved.cell(row, "status").text);
    const auto variant = variant_places.find(lower(saved.cell(row, "inputs").text));
    if (!status || variant == variant_places.end()) {
      CellsByTitle& cells = other_rows_.emplace(seed, CellsByTitle())->second;
      for (const std::string& title : saved.titles) cells[title] = saved.cell(row, title).text;
      for (const std::string& title : param_columns_) cells[title] = number_text(row, title);
      if (!has_skipped_column) cells[skipped_column_] = unknown_cell;
      continue;
    }
    const RunKey run{seed, variant->second};
    SeedRow& kept = earlier_rows[run] = {.status = *status,
                                         .digest = saved.cell(row, "digest").text,
                                         .file = without_formula_guard(saved.cell(row, "file").text),
                                         .message = without_formula_guard(saved.cell(row, "message").text)};
    for (const std::string& title : param_columns_) kept.params.push_back(number_text(row, title));
    kept.frames = saved.cell(row, outcome_columns_[0]).text;
    kept.failed = names_in(saved.cell(row, outcome_columns_[1]));
    if (const CsvCell skipped = saved.cell(row, skipped_column_); has_skipped_column && skipped.text != unknown_cell)
      kept.skipped = names_in(skipped);
    for (std::size_t i = 2; i < outcome_columns_.size(); ++i)
      kept.finals.push_back(number_text(row, outcome_columns_[i]));
    for (const std::string& title : users_columns) users_cells_[run][title] = saved.cell(row, title).text;
  }
  columns_ = saved.titles;
  for (const std::string& title : own_columns_) {
    if (std::ranges::count(columns_, title) == 0) columns_.push_back(title);
  }
}

// A row names its file from the folder that its batch ran in, which may be any of those above the manifest.
bool Manifest::has_file(const std::string& file) const {
  if (file.empty() || path_exists(file)) return !file.empty();
  for (std::string folder = folder_of(absolute_path(path_)); folder != "/"; folder = folder_of(folder)) {
    if (path_exists(join_path(folder, file))) return true;
  }
  return false;
}

std::optional<std::string> Manifest::other_varied_value(const std::function<bool(const std::string&)>& is_table) const {
  for (std::size_t i = 0; i < varied_columns_.size(); ++i) {
    std::set<std::string> own;
    for (const ManifestVariant& variant : variants_) own.insert(variant.values[i]);
    for (const auto& [seed, cells] : other_rows_) {
      if (!cells.contains(varied_columns_[i]) || !cells.contains("file")) continue;
      const std::string value = without_formula_guard(cells.at(varied_columns_[i]));
      if (!value.empty() && !own.contains(value) && is_table(without_formula_guard(cells.at("file"))))
        return varied_columns_[i] + "=" + value;
    }
  }
  return std::nullopt;
}

std::vector<Diagnostic> Manifest::drop_stale_rows(
    const std::function<bool(std::int64_t, const std::string&)>& is_replaced) {
  const auto stays = [&](std::int64_t seed, CellsByTitle& cells) {
    const std::string file = without_formula_guard(cells["file"]);
    return has_file(file) && !is_replaced(seed, file);
  };
  // A seed that wrote no file stays as long as the others of its batch do.
  std::set<std::string> live_batches;
  for (auto& [seed, cells] : other_rows_) {
    if (stays(seed, cells)) live_batches.insert(cells["inputs"]);
  }
  std::set<std::int64_t> dropped;
  std::set<std::int64_t> kept;
  for (auto row = other_rows_.begin(); row != other_rows_.end();) {
    auto& [seed, cells] = *row;
    const bool is_kept =
        cells["file"].empty() ? live_batches.contains(cells["inputs"]) && !is_replaced(seed, "") : stays(seed, cells);
    (is_kept ? kept : dropped).insert(seed);
    row = is_kept ? std::next(row) : other_rows_.erase(row);
  }
  const SourceFile file{.path = path_};
  std::vector<Diagnostic> warnings;
  const auto warn = [&](const char* verb, const std::set<std::int64_t>& seeds, const std::string& more) {
    warnings.push_back(warning_at(
        {.file = &file},
        fmt::format("{} the rows of {} ({}), which were made from another scene, other options or another engine{}",
                    verb, counted(seeds.size(), "seed"), seed_ranges(seeds), more)));
  };
  if (!kept.empty()) warn("kept", kept, "; their `inputs` column tells them apart");
  if (dropped.empty()) return warnings;
  std::string copy;
  if (columns_.size() > own_columns_.size()) {
    copy = path_ + ".old";
    for (int number = 2; path_exists(copy); ++number) copy = fmt::format("{}.old{}", path_, number);
    write_file(copy, read_file(path_, SIZE_MAX), Durability::synced);
  }
  warn("dropped", dropped, copy.empty() ? "" : "; they have other columns too, so the old manifest is kept as " + copy);
  // With no row left, a column that we don't know is more likely an old param than the user's.
  if (earlier_rows.empty() && other_rows_.empty()) columns_ = own_columns_;
  return warnings;
}

// Numbers and the user's own cells are quoted if they must be, but otherwise stay as they are.
Manifest::CellsByTitle Manifest::cells_of(const RunKey& run, const SeedRow& row) const {
  const ManifestVariant& variant = variants_.at(run.second);
  CellsByTitle cells{{"seed", std::to_string(run.first)}, {"status", word(row.status)},
                     {"digest", csv_cell(row.digest)},    {"file", csv_cell(row.file)},
                     {"message", csv_cell(row.message)},  {"inputs", variant.input_hashes.front()}};
  for (std::size_t i = 0; i < row.params.size(); ++i) cells[param_columns_.at(i)] = csv_quoted(row.params[i]);
  cells[outcome_columns_[0]] = csv_quoted(row.frames);
  cells[outcome_columns_[1]] = csv_cell(join(row.failed, between_names));
  cells[skipped_column_] = row.skipped ? csv_cell(join(*row.skipped, between_names)) : std::string(unknown_cell);
  for (std::size_t i = 0; i < row.finals.size(); ++i) cells[outcome_columns_.at(i + 2)] = csv_quoted(row.finals[i]);
  for (std::size_t i = 0; i < variant.values.size(); ++i)
    cells[varied_columns_[i]] = parse_number(variant.values[i]) ? variant.values[i] : csv_cell(variant.values[i]);
  if (const auto own = users_cells_.find(run); own != users_cells_.end()) {
    for (const auto& [title, text] : own->second) cells[title] = csv_quoted(text);
  }
  return cells;
}

void Manifest::add(const RunKey& run, const SeedRow& row) {
  if (!path_.empty()) added_rows_.add(run, row);
}

void Manifest::save() const {
  if (path_.empty()) return;
  OutputFile file(path_, Durability::synced);
  const auto write_row = [&](const std::function<std::string(const std::string&)>& cell_under) {
    Strings cells;
    for (const std::string& title : columns_) cells.push_back(cell_under(title));
    file.write(join(cells, ",") + "\n");
  };
  write_row(csv_cell);
  auto other = other_rows_.begin();
  const auto write_other_rows_to = [&](std::int64_t seed) {
    for (; other != other_rows_.end() && other->first <= seed; ++other) {
      const CellsByTitle& cells = other->second;
      write_row([&](const std::string& title) { return cells.contains(title) ? csv_quoted(cells.at(title)) : ""; });
    }
  };
  const auto write_own_row = [&](const RunKey& run, const SeedRow& row) {
    write_other_rows_to(run.first);
    CellsByTitle cells = cells_of(run, row);
    write_row([&](const std::string& title) { return cells[title]; });
  };
  auto earlier = earlier_rows.begin();
  added_rows_.for_each([&](Reader& reader) {
    RunKey run;
    SeedRow row;
    reader(run, row);
    for (; earlier != earlier_rows.end() && earlier->first < run; ++earlier)
      write_own_row(earlier->first, earlier->second);
    write_own_row(run, row);
  });
  for (; earlier != earlier_rows.end(); ++earlier) write_own_row(earlier->first, earlier->second);
  write_other_rows_to(INT64_MAX);
  file.commit();
}

}  // namespace restep
