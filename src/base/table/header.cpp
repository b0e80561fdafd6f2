#include "base/table/header.hpp"

#include <algorithm>
#include <tuple>

namespace restep {

namespace {

constexpr std::string_view frame_spellings = "frame step tick";
constexpr std::string_view time_spellings = "time t seconds";

}  // namespace

std::string title_key(std::string_view title) {
  std::string key = lower(trim(title.substr(0, title.find_first_of("(["))));
  std::erase_if(key, [](char c) { return std::string_view(" _-.#\n").find(c) != std::string_view::npos; });
  return key;
}

std::vector<std::size_t> TableHeader::columns(std::string_view spellings) const {
  std::vector<std::size_t> found;
  for (const std::string& name : split(spellings, ' ')) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (title_key(cells[i].text) == name) found.push_back(i);
    }
    if (!found.empty()) break;
  }
  return found;
}

std::optional<std::size_t> TableHeader::only_one(const std::vector<std::size_t>& found) const {
  if (found.size() < 2) return found.empty() ? std::nullopt : std::optional(found[0]);
  const CsvCell& second = cells[found[1]];
  refuse(location_of_offset(*file, second.offset), "columns {} and {} are both `{}`; rename or remove one",
         found[0] + 1, found[1] + 1, second.text);
}

std::optional<std::size_t> TableHeader::only_column(std::string_view spellings) const {
  const std::optional<std::size_t> column = only_one(columns(spellings));
  if (!column) return column;
  const CsvCell& title = cells[*column];
  check_unit(*file, title, title.text.substr(std::min(title.text.find_first_of("(["), title.text.size())));
  return column;
}

bool TableHeader::counts_frames() const { return names(frame_spellings); }

bool TableHeader::has_clock() const { return counts_frames() || names(time_spellings); }

std::size_t TableHeader::clock() const {
  if (!has_clock()) refuse(at(), "this header needs a `frame` or a `time` column");
  const std::size_t column = only_column(counts_frames() ? frame_spellings : time_spellings).value_or(0);
  if (!counts_frames() && lower(cells[column].text).find("frame") != std::string::npos)
    refuse(location_of_offset(*file, cells[column].offset),
           "a `time` is in seconds; if `{}` counts frames, name it `frame`", cells[column].text);
  return column;
}

TableHeader find_header(const SourceFile& file,
                        const std::function<std::pair<bool, std::ptrdiff_t>(const TableHeader&)>& rate) {
  constexpr int most_caption_lines = 100;
  // A row that has all that is needed beats one that hasn't, and beats a sentence that mentions the columns.
  const auto merit = [&](const TableHeader& row) {
    const auto [has_all, count] = rate(row);
    const bool usable = has_all && row.has_clock();
    return std::tuple(usable, usable && row.separator != ' ', count + (row.has_clock() ? 1 : 0));
  };
  TableHeader best{.file = &file};
  std::size_t offset = 0;
  for (int line = 0; line <= most_caption_lines && offset < file.text.size() && !std::get<1>(merit(best)); ++line) {
    for (const char separator : {',', ';', '\t', '|', ' '}) {
      TableHeader row{.file = &file, .separator = separator, .offset = offset};
      // A caption may have stray quotes, and so may a header that is split at the wrong separator.
      const bool splits = succeeds([&] { CsvRows(file, separator, offset).next(row.cells); });
      if (splits && merit(row) > merit(best)) best = std::move(row);
    }
    offset = std::min(file.text.find('\n', offset), file.text.size()) + 1;
  }
  return best;
}

void check_unit(const SourceFile& file, const CsvCell& cell, std::string_view unit) {
  std::string bare = lower(unit);
  std::erase_if(bare, [](char c) { return std::string_view("()[] ").find(c) != std::string_view::npos; });
  if (bare.starts_with("deg") || bare.starts_with("°") ||
      std::ranges::count(split("rpm ms us µs ns min mins minutes h hours", ' '), bare) != 0)
    refuse(location_of_offset(file, cell.offset), "convert `{}`: angles are in radians, and times in seconds",
           cell.text);
}

}  // namespace restep
