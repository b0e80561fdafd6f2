#include "trace/csv_source.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/io/files.hpp"
#include "trace/table_header.hpp"
#include "trace/table_numbers.hpp"

namespace restep {

namespace {

constexpr std::size_t most_table_bytes = std::size_t{2} << 30;

using Cells = std::vector<CsvCell>;

class PoseTable {
 public:
  PoseTable(const SourceFile& file, double rate)
      : file_(file), header_(find_header(file)), numbers_(file, header_.separator), rate_(rate) {}

  unsigned fields() const {
    unsigned set = 0;
    for (std::size_t field = 0; field < header_.fields.size(); ++field) set |= header_.fields[field] ? bits(field) : 0;
    return set;
  }

  // Numbers the bodies as they come, and adds their names to `names`.
  std::vector<CsvSource::Row> read(Strings& names) {
    for_each_row([&](const Cells& cells) { observe(cells); });
    std::unordered_map<std::string, Id> ids;
    std::vector<CsvSource::Row> rows;
    for_each_row([&](const Cells& cells) {
      const auto [entry, is_new] = ids.try_emplace(body_name(cells), static_cast<Id>(names.size() + 1));
      if (is_new) names.push_back(entry->first);
      rows.push_back({.frame = frame(cells), .body = entry->second, .state = state(cells), .offset = cells[0].offset});
    });
    if (rows.empty()) refuse(location_of_offset(file_, header_.offset), "this table has no rows below its header");
    return rows;
  }

 private:
  Location place(const CsvCell& cell) const { return location_of_offset(file_, cell.offset); }

  template <class Visit>
  void for_each_row(const Visit& visit) const {
    CsvRows rows(file_, header_.separator, header_.offset);
    bool first = true;
    for (Cells cells; rows.next(cells);) {
      if (!holds_data(cells) || (std::exchange(first, false) && holds_units(cells))) continue;
      check_width(cells);
      visit(cells);
    }
  }

  // Not blank, a comment, a Markdown fence, or the header again, as where files were joined.
  bool holds_data(const Cells& cells) const {
    if (std::ranges::all_of(cells, &std::string::empty, &CsvCell::text)) return false;
    const bool may_be_a_name = header_.body == 0 && cells.size() == header_.titles.size();
    const std::string& start = cells.front().text;
    if ((start.starts_with('#') || start.starts_with("```")) && !may_be_a_name) return false;
    return !std::ranges::equal(cells, header_.titles, {}, &CsvCell::text);
  }

  // The row below the header may give its units: "s", "m", "rad/s".
  bool holds_units(const Cells& cells) const {
    if (std::ranges::any_of(cells, [](const CsvCell& cell) { return std::ranges::any_of(cell.text, is_digit); }))
      return false;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (column == header_.clock || std::ranges::find(header_.fields, column) != header_.fields.end())
        check_unit(file_, cells[column], cells[column].text);
    }
    return true;
  }

  // Empty cells at the end of a row or of the header don't count.
  void check_width(const Cells& cells) const {
    const std::size_t width = header_.titles.size();
    std::size_t used = cells.size();
    while (used > 0 && cells[used - 1].text.empty()) --used;
    if (used > width) {
      refuse(place(cells[width]), "this row has {} cells, and the header {}{}", used, width,
             header_.separator == ',' ? "; a name or number with a comma in it needs quotes" : "");
    }
    std::size_t needed = std::max(header_.body, header_.clock);
    for (const auto& column : header_.fields) needed = std::max(needed, column.value_or(0));
    if (cells.size() <= needed)
      refuse(place(cells.back()), "this row ends before its `{}`; complete or remove it", header_.titles[cells.size()]);
  }

  void observe(const Cells& cells) {
    numbers_.observe(cells[header_.clock]);
    for (const auto& column : header_.fields) {
      if (column) numbers_.observe(cells[*column]);
    }
  }

  std::string body_name(const Cells& cells) const {
    const std::string& name = cells[header_.body].text;
    if (name.empty()) refuse(place(cells[header_.body]), "this row names no body");
    return without_formula_guard(name);
  }

  FrameNumber frame(const Cells& cells) const {
    constexpr double time_slack = 0.1;  // Of a frame: enough for times that were printed to the millisecond.
    const CsvCell& cell = cells[header_.clock];
    const double frame = numbers_.read(cell, header_.titles[header_.clock]) * (header_.counts_frames ? 1 : rate_);
    const double nearest = std::round(frame);
    if (!(nearest >= 0 && nearest <= limit::frames) || (header_.counts_frames && frame != nearest))
      refuse(place(cell), "`{}` is no frame: frames are whole numbers from 0 to {}", cell.text, limit::frames);
    if (std::abs(frame - nearest) > time_slack) {
      refuse(place(cell), "{} s falls between two frames at {} Hz; record at that rate, or add a `frame` column",
             cell.text, rate_);
    }
    return static_cast<FrameNumber>(nearest);
  }

  BodyState state(const Cells& cells) const {
    BodyState state;
    state.values.fill(NAN);
    for (std::size_t field = 0; field < header_.fields.size(); ++field) {
      const auto& column = header_.fields[field];
      if (!column) continue;
      state.values[field] = field == BodyState::awake ? truth(cells[*column])
                                                      : numbers_.read_float(cells[*column], header_.titles[*column]);
    }
    return state;
  }

  float truth(const CsvCell& cell) const {
    const std::string text = lower(cell.text);
    if (text == "true" || text == "yes" || text == "t" || text == "y") return 1;
    if (text == "false" || text == "no" || text == "f" || text == "n") return 0;
    const float value = numbers_.read_float(cell, "awake");
    if (value != 0 && value != 1 && !std::isnan(value)) refuse(place(cell), "`awake` is 0 or 1, not `{}`", cell.text);
    return value;
  }

  const SourceFile& file_;
  TableHeader header_;
  TableNumbers numbers_;
  double rate_;
};

// A row that is only repeated is dropped.
void put_in_order(std::vector<CsvSource::Row>& rows, const SourceFile& file, const Strings& names) {
  using Row = CsvSource::Row;
  std::ranges::sort(rows, {}, [](const Row& row) { return std::tie(row.frame, row.body, row.offset); });
  const auto repeats = std::ranges::unique(rows, [&](const Row& first, const Row& second) {
    if (first.frame != second.frame || first.body != second.body) return false;
    using Bits = std::array<std::uint32_t, BodyState::field_count>;
    if (std::bit_cast<Bits>(first.state) == std::bit_cast<Bits>(second.state)) return true;
    refuse(location_of_offset(file, second.offset), "line {} has other values for `{}` at frame {}; remove one of them",
           location_of_offset(file, first.offset).line, names[first.body - 1], first.frame);
  });
  rows.erase(repeats.begin(), repeats.end());
}

}  // namespace

CsvSource::CsvSource(const std::string& path, double rate) {
  const SourceFile file = read_text_file(path, most_table_bytes);
  PoseTable table(file, rate);
  fields_ = table.fields();
  rows_ = table.read(names_);
  put_in_order(rows_, file, names_);
  info_.rate = rate;
  info_.first_frame = rows_.front().frame;
  info_.last_frame = rows_.back().frame;
  frame_.has_events = false;
}

const Frame* CsvSource::next() {
  if (next_row_ == rows_.size()) return nullptr;
  frame_.entities.clear();
  for (Id id = 1; next_row_ == 0 && id <= names_.size(); ++id)
    frame_.entities.push_back({.id = id, .name = names_[id - 1], .motion = Motion::dynamic});
  frame_.number = rows_[next_row_].frame;
  frame_.ids.clear();
  frame_.states.clear();
  for (; next_row_ < rows_.size() && rows_[next_row_].frame == frame_.number; ++next_row_) {
    frame_.ids.push_back(rows_[next_row_].body);
    frame_.states.push_back(rows_[next_row_].state);
  }
  entities_.advance(frame_);
  return &frame_;
}

}  // namespace restep
