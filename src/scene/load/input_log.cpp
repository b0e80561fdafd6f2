#include "scene/load/input_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json.hpp"
#include "base/table/frame_table.hpp"

namespace restep {

namespace {

class LogReader {
 public:
  LogReader(const SourceFile& file, Inputs& inputs) : file_(file), inputs_(inputs.list), log_(inputs.log) {
    log_.file = &file;
  }

  bool read_table(double rate, std::vector<Diagnostic>& warnings) {
    const TableHeader header = find_header(file_, [&](const TableHeader& row) {
      const auto found =
          std::ranges::count_if(inputs_, [&](const Input& input) { return !columns_of(input, row).empty(); });
      return std::pair(found == std::ssize(inputs_), found);
    });
    if (header.cells.empty())
      refuse(header.at(), "this log has no header; it needs one such as `frame,{}`", inputs_[0].name);
    Strings titles;
    for (const CsvCell& cell : header.cells) titles.push_back(cell.text);
    std::vector<std::size_t> columns;
    for (const Input& input : inputs_) {
      const std::optional<std::size_t> column = header.only_one(columns_of(input, header));
      if (!column)
        refuse(header.at(), "this log has no column for the input `{}`; it has {}{}", input.name,
               first_few(titles, 10, ", "), did_you_mean(input.name, titles));
      if (*column == header.clock() || std::ranges::count(columns, *column) != 0)
        refuse(header.at(),
               "the column `{}` can't stand for the input `{}` as well; give the log a `frame` column, and each input "
               "its own",
               titles[*column], input.name);
      columns.push_back(*column);
    }
    const FrameTable table(header, rate, columns);
    const std::vector<std::size_t> times = header.counts_frames() ? header.columns("time") : std::vector<std::size_t>();
    bool checks_times = !times.empty();
    table.for_each_row([&](const FrameTable::Cells& cells) {
      const FrameNumber frame = table.frame(cells);
      start_row(frame, cells[0].offset);
      if (checks_times && times[0] < cells.size() &&
          std::abs(parse_number(cells[times[0]].text).value_or(NAN) * rate - static_cast<double>(frame)) > 1) {
        checks_times = false;
        warnings.push_back(warning_at(table.place(cells[times[0]]),
                                      fmt::format("this `time` isn't that of frame {} at {} Hz, and is ignored; if the "
                                                  "log was made at another rate, remove its `frame` column",
                                                  frame, rate)));
      }
      for (std::size_t i = 0; i < columns.size(); ++i)
        add_value(inputs_[i], table.number_or_flag(cells, columns[i]), cells[columns[i]].offset);
    });
    return header.counts_frames();
  }

  void read_json_lines() {
    for (std::size_t start = 0, end = 0; start < file_.text.size(); start = end + 1) {
      end = std::min(file_.text.find('\n', start), file_.text.size());
      const SourceFile line{.text = file_.text.substr(start, end - start)};
      if (trim(line.text).empty()) continue;
      Node row;
      if (!Problems().attempt([&] { row = parse_json(line); })) refuse(place(start), "this line isn't valid JSON");
      std::set<std::string_view> keys;
      for (const Node& entry : row.items) {
        if (row.is_table() && !keys.insert(entry.key).second)
          refuse(place(start), "this line has `{}` twice; remove one", entry.key);
      }
      const double frame = row["frame"].is_number() ? row["frame"].number : -1;
      if (!(frame >= 0 && frame <= limit::frames) || frame != std::floor(frame))
        refuse(place(start), "this line needs a `frame` that is a whole number");
      start_row(static_cast<FrameNumber>(frame), start);
      for (const Input& input : inputs_) {
        const Node& value = row[input.name];
        add_value(input, value.is_number() || value.is_boolean() ? value.number : NAN, start);
      }
    }
  }

  // A row that is only repeated is dropped.
  void put_in_order() {
    std::ranges::stable_sort(log_.rows, {}, &InputLog::Row::frame);
    const auto repeats = std::ranges::unique(log_.rows, [&](const InputLog::Row& first, const InputLog::Row& second) {
      if (first.frame != second.frame) return false;
      const auto values = [&](const InputLog::Row& row) {
        return std::span(log_.values).subspan(row.first_value, inputs_.size());
      };
      if (std::ranges::equal(values(first), values(second))) return true;
      refuse(place(second.offset), "line {} has other values for frame {}; remove one of the two rows",
             place(first.offset).line, first.frame);
    });
    log_.rows.erase(repeats.begin(), repeats.end());
  }

 private:
  // The exact name wins over one in another case or style.
  static std::vector<std::size_t> columns_of(const Input& input, const TableHeader& header) {
    std::vector<std::size_t> exact;
    for (std::size_t i = 0; i < header.cells.size(); ++i) {
      if (without_formula_guard(header.cells[i].text) == input.name) exact.push_back(i);
    }
    return exact.empty() && !title_key(input.name).empty() ? header.columns(title_key(input.name)) : exact;
  }

  Location place(std::size_t offset) const { return location_of_offset(file_, offset); }

  void start_row(FrameNumber frame, std::size_t offset) {
    log_.rows.push_back({.frame = frame, .first_value = log_.values.size(), .offset = offset});
  }

  void add_value(const Input& input, double value, std::size_t offset) {
    if (std::isnan(value))
      refuse(place(offset), "this row has no value for `{}`; each row needs all the inputs", input.name);
    // A spreadsheet keeps only 15 digits, so 1/3 may come back a little different.
    const auto is_near = [&](double allowed) { return std::abs(value - allowed) <= 1e-12 * std::abs(allowed); };
    if (const std::optional<Vec> range = input.range) {
      if ((value < range->x && !is_near(range->x)) || (value > range->y && !is_near(range->y)))
        refuse(place(offset), "`{}` must be from {} to {}, not {}", input.name, shortest(range->x), shortest(range->y),
               shortest(value));
      return log_.values.push_back(std::clamp(value, range->x, range->y) + 0.0);
    }
    auto found = std::ranges::find(input.values, value);
    if (found == input.values.end()) found = std::ranges::find_if(input.values, is_near);
    if (found != input.values.end()) return log_.values.push_back(*found);
    Strings allowed;
    for (const double each : input.values) allowed.push_back(shortest(each));
    refuse(place(offset), "`{}` must be one of {}, not {}", input.name, first_few(allowed, 10, ", "), shortest(value));
  }

  const SourceFile& file_;
  const std::vector<Input>& inputs_;
  InputLog& log_;
};

}  // namespace

bool read_input_log(const SourceFile& file, Scene& scene) {
  LogReader reader(file, scene.inputs);
  bool counts_frames = true;
  if (trim(file.text).starts_with('{')) {
    reader.read_json_lines();
  } else {
    counts_frames = reader.read_table(scene.solver.rate, scene.warnings);
  }
  reader.put_in_order();
  return counts_frames;
}

SourceFile log_of_rows(const Node& rows, const std::vector<Input>& inputs) {
  Strings names;
  Strings cells;
  std::string text = "frame";
  for (const Input& input : inputs) {
    names.push_back(input.name);
    text += ",\"" + replace_all(input.name, "\"", "\"\"") + "\"";
    cells.push_back(shortest(input.start()));
  }
  if (rows.items.empty()) refuse(rows.at, "`inputs` has no rows; fill it or leave it out");
  for (const Node& row : rows.items) {
    if (!row["frame"].is_number())
      refuse(row.at, "a row of `inputs` is a table with a `frame`, as in {{ frame = 9, jump = 1 }}");
    for (const Node& entry : row.items) {
      if (entry.key == "frame") continue;
      const auto name = std::ranges::find(names, entry.key);
      if (name == names.end())
        refuse(entry.key_at, "there is no [input.{}]{}", entry.key, did_you_mean(entry.key, names));
      if (!entry.is_number() && !entry.is_boolean())
        refuse(entry.at, "`{}` must be a number, not {}", entry.key, entry.type_name());
      cells[static_cast<std::size_t>(name - names.begin())] = shortest(entry.number);
    }
    text += fmt::format("\n{:.17g},{}", row["frame"].number, join(cells, ","));
  }
  return {.path = fmt::format("{} (the rows of `inputs`)", rows.at.file != nullptr ? rows.at.file->path : ""),
          .text = text + "\n"};
}

}  // namespace restep
