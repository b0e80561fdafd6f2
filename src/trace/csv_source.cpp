#include "trace/csv_source.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/io/files.hpp"
#include "base/limits.hpp"
#include "base/table/frame_table.hpp"

namespace restep {

namespace {

constexpr std::string_view body_spellings = "body bodyname name";
constexpr std::array<std::string_view, BodyState::field_count> field_spellings{
    "x posx positionx",  "y posy positiony",      "angle rotation", "vx velx velocityx",
    "vy vely velocityy", "omega angularvelocity", "awake isawake"};

std::ptrdiff_t count_fields(const TableHeader& header) {
  return std::ranges::count_if(field_spellings, [&](std::string_view spellings) { return header.names(spellings); });
}

TableHeader find_pose_header(const SourceFile& file) {
  TableHeader header = find_header(file, [](const TableHeader& row) {
    return std::pair(row.names(body_spellings) && count_fields(row) > 0,
                     count_fields(row) + (row.names(body_spellings) ? 1 : 0));
  });
  if (header.cells.empty())
    refuse(header.at(), "this table has no header; it needs one such as `frame,time,body,x,y,angle,vx,vy,omega,awake`");
  header.clock();
  if (!header.names(body_spellings))
    refuse(header.at(), "this header needs a `body` column, with the names that the scene gives");
  if (count_fields(header) == 0)
    refuse(header.at(), "this header has nothing to compare; it needs one of {}",
           join(words<BodyState::Field>(), ", "));
  return header;
}

// Numbers the bodies as they come. Adds their names to `names`, and the fields that the table has to `fields`.
std::deque<CsvSource::Row> read_poses(const SourceFile& file, double rate, Strings& names, unsigned& fields) {
  const TableHeader header = find_pose_header(file);
  const std::size_t body = header.only_column(body_spellings).value_or(0);
  std::vector<std::size_t> columns;
  for (std::size_t field = 0; field < field_spellings.size(); ++field) {
    const std::optional<std::size_t> column = header.only_column(field_spellings[field]);
    if (column) columns.push_back(*column);
    fields |= column ? bits(field) : 0;
  }
  const FrameTable table(header, rate, columns, body);
  std::unordered_map<std::string, Id> ids;
  std::deque<CsvSource::Row> rows;
  table.for_each_row([&](const FrameTable::Cells& cells) {
    if (cells[body].text.empty()) refuse(table.place(cells[body]), "this row names no body");
    if (rows.size() == limit::table_rows)
      refuse(table.place(cells[0]), "this table has more than the limit of {} rows", limit::table_rows);
    const auto [entry, is_new] =
        ids.try_emplace(without_formula_guard(cells[body].text), static_cast<Id>(names.size() + 1));
    if (is_new) names.push_back(entry->first);
    if (names.size() > limit::entities)
      refuse(table.place(cells[body]), "this table has more than the limit of {} bodies", limit::entities);
    auto& values =
        rows.emplace_back(CsvSource::Row{.frame = table.frame(cells), .body = entry->second, .offset = cells[0].offset})
            .state.values;
    values.fill(NAN);
    for (std::size_t field = 0, next = 0; field < BodyState::awake; ++field) {
      if (has(fields, field)) values[field] = table.single(cells, columns[next++]);
    }
    if (!has(fields, BodyState::awake)) return;
    const double awake = table.number_or_flag(cells, columns.back());
    if (awake != 0 && awake != 1 && !std::isnan(awake))
      refuse(table.place(cells[columns.back()]), "`awake` is 0 or 1, not `{}`", cells[columns.back()].text);
    values[BodyState::awake] = static_cast<float>(awake);
  });
  return rows;
}

// A row that is only repeated is dropped.
void put_in_order(std::deque<CsvSource::Row>& rows, const SourceFile& file, const Strings& names) {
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

CsvSource::CsvSource(const std::string& path, double rate)
    : CsvSource(read_text_file(path, limit::table_bytes), rate) {}

CsvSource::CsvSource(const SourceFile& file, double rate) {
  rows_ = read_poses(file, rate, names_, fields_);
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
