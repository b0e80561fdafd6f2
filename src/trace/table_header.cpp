#include "trace/table_header.hpp"

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace restep {

namespace {

// The first spelling of each is ours, and wins over the others.
constexpr std::string_view frame_spellings = "frame step tick";
constexpr std::string_view time_spellings = "time t seconds";
constexpr std::string_view body_spellings = "body bodyname name";
constexpr std::array<std::string_view, BodyState::field_count> field_spellings{
    "x posx positionx",  "y posy positiony",      "angle rotation", "vx velx velocityx",
    "vy vely velocityy", "omega angularvelocity", "awake isawake"};

// "Pos_X (m)" is "posx".
std::string title_key(std::string_view title) {
  std::string key = lower(trim(title.substr(0, title.find_first_of("(["))));
  std::erase_if(key, [](char c) { return std::string_view(" _-.#\n").find(c) != std::string_view::npos; });
  return key;
}

struct HeaderRow {
  char separator = ',';
  std::size_t offset = 0;
  std::vector<CsvCell> cells;

  std::vector<std::size_t> columns(std::string_view spellings) const {
    std::vector<std::size_t> found;
    for (const std::string& name : split(spellings, ' ')) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        if (title_key(cells[i].text) == name) found.push_back(i);
      }
      if (!found.empty()) break;
    }
    return found;
  }
  bool names(std::string_view spellings) const { return !columns(spellings).empty(); }
  bool has_clock() const { return names(frame_spellings) || names(time_spellings); }
  std::ptrdiff_t fields() const {
    return std::ranges::count_if(field_spellings, [&](std::string_view spellings) { return names(spellings); });
  }
  // A row that has all that is needed beats one that hasn't, and a sentence that mentions the columns.
  std::tuple<bool, bool, std::ptrdiff_t> merit() const {
    const bool usable = has_clock() && names(body_spellings) && fields() > 0;
    return {usable, usable && separator != ' ', fields() + (has_clock() ? 1 : 0) + (names(body_spellings) ? 1 : 0)};
  }
};

HeaderRow likeliest_header(const SourceFile& file) {
  constexpr int most_title_lines = 100;
  HeaderRow best;
  std::size_t offset = 0;
  for (int line = 0; line <= most_title_lines && offset < file.text.size() && !std::get<1>(best.merit()); ++line) {
    for (const char separator : {',', ';', '\t', '|', ' '}) {
      HeaderRow row{.separator = separator, .offset = offset};
      // A title may have stray quotes, and so may a header that is split at the wrong separator.
      const bool splits = Problems().attempt([&] { CsvRows(file, separator, offset).next(row.cells); });
      if (splits && row.merit() > best.merit()) best = std::move(row);
    }
    offset = std::min(file.text.find('\n', offset), file.text.size()) + 1;
  }
  return best;
}

std::optional<std::size_t> only_column(const SourceFile& file, const HeaderRow& row, std::string_view spellings) {
  const std::vector<std::size_t> found = row.columns(spellings);
  if (found.empty()) return std::nullopt;
  if (found.size() > 1) {
    const CsvCell& second = row.cells[found[1]];
    refuse(location_of_offset(file, second.offset), "columns {} and {} are both `{}`; rename or remove one",
           found[0] + 1, found[1] + 1, second.text);
  }
  const CsvCell& title = row.cells[found.front()];
  check_unit(file, title, title.text.substr(std::min(title.text.find_first_of("(["), title.text.size())));
  return found.front();
}

}  // namespace

void check_unit(const SourceFile& file, const CsvCell& cell, std::string_view unit) {
  std::string bare = lower(unit);
  std::erase_if(bare, [](char c) { return std::string_view("()[] ").find(c) != std::string_view::npos; });
  if (bare.starts_with("deg") || bare.starts_with("°") || bare == "rpm" || bare == "ms") {
    refuse(location_of_offset(file, cell.offset), "convert `{}`: angles are in radians, and times in seconds",
           cell.text);
  }
}

TableHeader find_header(const SourceFile& file) {
  const HeaderRow row = likeliest_header(file);
  const Location at = location_of_offset(file, row.offset);
  if (row.cells.empty())
    refuse(at, "this table has no header; it needs one such as `frame,time,body,x,y,angle,vx,vy,omega,awake`");
  if (!row.has_clock()) refuse(at, "this header needs a `frame` or a `time` column");
  if (!row.names(body_spellings)) refuse(at, "this header needs a `body` column, with the names that the scene gives");
  if (row.fields() == 0)
    refuse(at, "this header has nothing to compare; it needs one of {}", join(words<BodyState::Field>(), ", "));

  TableHeader header{.separator = row.separator, .offset = row.offset, .counts_frames = row.names(frame_spellings)};
  for (const CsvCell& cell : row.cells) header.titles.push_back(cell.text);
  header.body = only_column(file, row, body_spellings).value_or(0);
  header.clock = only_column(file, row, header.counts_frames ? frame_spellings : time_spellings).value_or(0);
  for (std::size_t field = 0; field < field_spellings.size(); ++field)
    header.fields[field] = only_column(file, row, field_spellings[field]);
  return header;
}

}  // namespace restep
