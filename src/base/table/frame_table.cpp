#include "base/table/frame_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/limits.hpp"

namespace restep {

namespace {

std::optional<double> flag_in(const CsvCell& cell) {
  if (cell.text.empty() || is_digit(cell.text.back())) return std::nullopt;
  const std::string text = lower(cell.text);
  if (text == "true" || text == "yes" || text == "t" || text == "y") return 1;
  if (text == "false" || text == "no" || text == "f" || text == "n") return 0;
  return std::nullopt;
}

}  // namespace

FrameTable::FrameTable(TableHeader header, double rate, std::vector<std::size_t> number_columns,
                       std::optional<std::size_t> name_column)
    : header_(std::move(header)),
      numbers_(*header_.file, header_.separator),
      rate_(rate),
      counts_frames_(header_.counts_frames()),
      clock_(header_.clock()),
      number_columns_(std::move(number_columns)),
      name_column_(name_column) {
  number_columns_.insert(number_columns_.begin(), clock_);
  bool has_rows = false;
  for_each_row([&](const Cells& cells) {
    has_rows = true;
    for (const std::size_t column : number_columns_) numbers_.observe(cells[column]);
  });
  if (!has_rows) refuse(header_.at(), "this table has no rows below its header");
}

void FrameTable::for_each_row(const std::function<void(const Cells&)>& visit) const {
  CsvRows rows(*header_.file, header_.separator, header_.offset);
  bool first = true;
  for (Cells cells; rows.next(cells);) {
    if (!holds_data(cells)) continue;
    const bool is_units = first && holds_units(cells);
    first = false;
    if (is_units) continue;
    check_width(cells);
    visit(cells);
  }
}

// Not blank, a comment, a Markdown fence, or the header again, as where files were joined.
bool FrameTable::holds_data(const Cells& cells) const {
  if (std::ranges::all_of(cells, &std::string::empty, &CsvCell::text)) return false;
  const bool may_be_a_name = name_column_ == 0 && cells.size() == header_.cells.size();
  const std::string& start = cells.front().text;
  // A spreadsheet's error, such as #N/A or #REF!, is no comment.
  const bool is_error =
      start == "#N/A" || (start.find(' ') == std::string::npos && (start.ends_with('!') || start.ends_with('?')));
  if (((start.starts_with('#') && !is_error) || start.starts_with("```")) && !may_be_a_name) return false;
  return !std::ranges::equal(cells, header_.cells, {}, &CsvCell::text, &CsvCell::text);
}

// The row below the header may give its units: "s", "m", "rad/s".
bool FrameTable::holds_units(const Cells& cells) const {
  if (std::ranges::any_of(cells, [](const CsvCell& cell) { return std::ranges::any_of(cell.text, is_digit); }))
    return false;
  for (const std::size_t column : number_columns_) {
    if (column < cells.size()) check_unit(*header_.file, cells[column], cells[column].text);
  }
  return true;
}

// Empty cells at the end of a row or of the header don't count.
void FrameTable::check_width(const Cells& cells) const {
  const std::size_t width = header_.cells.size();
  std::size_t used = cells.size();
  while (used > 0 && cells[used - 1].text.empty()) --used;
  if (used > width) {
    refuse(place(cells[width]), "this row has {} cells, and the header {}{}", used, width,
           header_.separator == ',' ? "; a name or number with a comma in it needs quotes" : "");
  }
  if (cells.size() <= std::max(std::ranges::max(number_columns_), name_column_.value_or(0)))
    refuse(place(cells.back()), "this row ends before its `{}`; complete or remove it", title(cells.size()));
}

std::int64_t FrameTable::frame(const Cells& cells) const {
  constexpr double time_slack = 0.1;  // Of a frame: enough for times that were printed to the millisecond.
  const CsvCell& cell = cells[clock_];
  const double frame = number(cells, clock_) * (counts_frames_ ? 1 : rate_);
  const double nearest = std::round(frame);
  if (!(nearest >= 0 && nearest <= limit::frames) || (counts_frames_ && frame != nearest))
    refuse(place(cell), "`{}` is no frame: frames are whole numbers from 0 to {}", cell.text, limit::frames);
  if (counts_frames_ && header_.separator == ';' && nearest > 0 && nearest < 1000 && cell.text.ends_with(".000"))
    refuse(place(cell), "the point in `{}` may mark decimals or thousands; write frames as plain whole numbers",
           cell.text);
  if (std::abs(frame - nearest) > time_slack)
    refuse(place(cell), "{} s falls between two frames at {} Hz; record at that rate, or add a `frame` column",
           cell.text, rate_);
  return static_cast<std::int64_t>(nearest);
}

double FrameTable::number_or_flag(const Cells& cells, std::size_t column) const {
  const std::optional<double> flag = flag_in(cells[column]);
  return flag ? *flag : number(cells, column);
}

}  // namespace restep
