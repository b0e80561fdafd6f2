#include "scene/load/input_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json.hpp"
#include "base/table/frame_table.hpp"

namespace restep {

namespace {

// The value that `input` takes for this number. `place` is called only for an error, since it may have to count lines.
template <class Place>
double allowed_value(const Input& input, double value, const Place& place) {
  if (std::isnan(value)) refuse(place(), "this row has no value for `{}`; each row needs all the inputs", input.name);
  const std::optional<double> allowed = input.allowed(value);
  if (!allowed) refuse(place(), "{}", input.why_not(value));
  return *allowed;
}

// A time on a game's clock, as a row holds it.
FrameNumber microseconds_of(double seconds, const Location& at) {
  constexpr double longest = 1e7;
  if (!(seconds >= 0 && seconds <= longest)) refuse(at, "a row's `time` must be from 0 to {:.0f} seconds", longest);
  return std::llround(seconds * 1e6);
}

// A row that is only repeated is dropped.
void put_in_order(Inputs& inputs) {
  std::ranges::stable_sort(inputs.log, {}, &InputRow::frame);
  const auto repeats = std::ranges::unique(inputs.log, [&](const InputRow& first, const InputRow& second) {
    if (first.frame == second.frame && first.values != second.values)
      refuse(inputs.place_of(second), "line {} has other values for {}; remove one of the two rows", first.line,
             inputs.moment_of(first));
    return first.frame == second.frame;
  });
  inputs.log.erase(repeats.begin(), repeats.end());
}

// For each input, the columns that may be its own. The exact name wins over one in another case or style.
std::vector<std::vector<std::size_t>> matching_columns(const std::vector<Input>& inputs, const TableHeader& header) {
  std::map<std::string, std::vector<std::size_t>> by_name;
  std::map<std::string, std::vector<std::size_t>> by_key;
  for (std::size_t i = 0; i < header.cells.size(); ++i) {
    by_name[without_formula_guard(header.cells[i].text)].push_back(i);
    by_key[title_key(header.cells[i].text)].push_back(i);
  }
  by_key.erase("");
  std::vector<std::vector<std::size_t>> columns;
  for (const Input& input : inputs)
    columns.push_back(by_name.contains(input.name) ? by_name[input.name] : by_key[title_key(input.name)]);
  return columns;
}

std::vector<std::size_t> input_columns(const std::vector<Input>& inputs, const TableHeader& header) {
  Strings titles;
  for (const CsvCell& cell : header.cells) titles.push_back(cell.text);
  std::vector<std::size_t> columns;
  for (const std::vector<std::size_t>& matches : matching_columns(inputs, header)) {
    const std::string& name = inputs[columns.size()].name;
    const std::optional<std::size_t> column = header.only_one(matches);
    if (!column)
      refuse(header.at(), "this log has no column for the input `{}`; it has {}{}", name, first_few(titles, 10, ", "),
             did_you_mean(name, titles));
    columns.push_back(*column);
  }
  std::vector<bool> is_taken(titles.size());
  is_taken[header.clock()] = true;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (is_taken[columns[i]])
      refuse(header.at(),
             "the column `{}` can't stand for the input `{}` as well; give the log a `frame` column, and each input "
             "its own",
             titles[columns[i]], inputs[i].name);
    is_taken[columns[i]] = true;
  }
  return columns;
}

bool read_log_table(const SourceFile& file, Scene& scene) {
  const std::vector<Input>& inputs = scene.inputs.list;
  const double rate = scene.solver.rate;
  const TableHeader header = find_header(file, [&](const TableHeader& row) {
    const auto missing = std::ranges::count_if(matching_columns(inputs, row), &std::vector<std::size_t>::empty);
    return std::pair(missing == 0, std::ssize(inputs) - missing);
  });
  if (header.cells.empty())
    refuse(header.at(), "this log has no header; it needs one such as `frame,{}`", inputs[0].name);
  const std::vector<std::size_t> columns = input_columns(inputs, header);
  const FrameTable table(header, rate, columns);
  const std::vector<std::size_t> times = header.counts_frames() ? header.columns("time") : std::vector<std::size_t>();
  bool checks_times = !times.empty();
  scene.inputs.goes_by_clock = scene.program && !header.counts_frames();
  int line = 1;
  std::size_t counted_to = 0;
  table.for_each_row([&](const FrameTable::Cells& cells) {
    for (; counted_to < cells[0].offset; ++counted_to) line += file.text[counted_to] == '\n' ? 1 : 0;
    InputRow& row = scene.inputs.log.emplace_back(InputRow{.line = line});
    row.frame = scene.inputs.goes_by_clock
                    ? microseconds_of(table.number(cells, header.clock()), scene.inputs.place_of(row))
                    : table.frame(cells);
    if (checks_times && times[0] < cells.size() &&
        std::abs(parse_number(cells[times[0]].text).value_or(NAN) * rate - static_cast<double>(row.frame)) > 1) {
      checks_times = false;
      scene.warnings.push_back(
          warning_at(table.place(cells[times[0]]),
                     fmt::format("this `time` isn't that of frame {} at {} Hz, and is ignored; if the log was made at "
                                 "another rate, remove its `frame` column",
                                 row.frame, rate)));
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto place = [&] { return table.place(cells[columns[i]]); };
      row.values.push_back(allowed_value(inputs[i], table.number_or_flag(cells, columns[i]), place));
    }
  });
  return header.counts_frames();
}

InputRow read_json_row(const SourceFile& line, const Location& at, const std::vector<Input>& inputs) {
  Node object;
  if (!succeeds([&] { object = parse_json(line); })) refuse(at, "this line isn't valid JSON");
  const double frame = object["frame"].is_number() ? object["frame"].number : -1;
  if (!(frame >= 0 && frame <= limit::frames) || frame != std::floor(frame))
    refuse(at, "this line needs a `frame` that is a whole number");
  std::map<std::string_view, double> numbers;
  for (const Node& entry : object.items) {
    if (!numbers.emplace(entry.key, entry.is_number() || entry.is_boolean() ? entry.number : NAN).second)
      refuse(at, "this line has `{}` twice; remove one", entry.key);
  }
  InputRow row{.frame = static_cast<FrameNumber>(frame), .line = at.line};
  for (const Input& input : inputs) {
    const auto found = numbers.find(input.name);
    row.values.push_back(allowed_value(input, found != numbers.end() ? found->second : NAN, [&] { return at; }));
  }
  return row;
}

void read_json_lines(const SourceFile& file, Inputs& inputs) {
  Location at{.file = &file, .line = 1, .column = 1};
  for (std::size_t start = 0, end = 0; start < file.text.size(); start = end + 1, ++at.line) {
    end = std::min(file.text.find('\n', start), file.text.size());
    const SourceFile line{.text = file.text.substr(start, end - start)};
    if (!trim(line.text).empty()) inputs.log.push_back(read_json_row(line, at, inputs.list));
  }
}

}  // namespace

bool read_input_log(const SourceFile& file, Scene& scene) {
  scene.inputs.log_file = &file;
  bool counts_frames = true;
  if (trim(file.text).starts_with('{')) {
    read_json_lines(file, scene.inputs);
  } else {
    counts_frames = read_log_table(file, scene);
  }
  put_in_order(scene.inputs);
  return counts_frames;
}

void read_input_rows(const Node& rows, Scene& scene, EvalContext& context) {
  Inputs& inputs = scene.inputs;
  inputs.log_file = rows.at.file;
  if (rows.items.empty()) refuse(rows.at, "`inputs` has no rows; fill it or leave it out");
  std::multimap<FrameNumber, const Node*> in_order;
  for (const Node& row : rows.items) {
    if (row["frame"].is_null() == row["time"].is_null())
      refuse(row.at, "a row of `inputs` is a table with a `frame` or a `time`, as in {{ frame = 9, jump = 1 }}");
    if (row["time"].is_null() != rows.items[0]["time"].is_null())
      refuse(row.at, "the rows of `inputs` go all by `frame`, or all by `time`");
    context.place = in_order.size();
    if (row["time"].is_null()) {
      in_order.emplace(context.time(row["frame"]), &row);
      continue;
    }
    if (!row["time"].is_number()) refuse(row["time"].at, "a row's `time` is a plain number of seconds");
    const FrameNumber time = microseconds_of(row["time"].number, row["time"].at);
    inputs.goes_by_clock = scene.program.has_value();
    in_order.emplace(inputs.goes_by_clock ? time : std::llround(row["time"].number * scene.solver.rate), &row);
  }
  std::vector<double> held = inputs.starting_values();
  for (const auto& [frame, row] : in_order) {
    for (const Node& entry : row->items) {
      if (entry.key == "frame" || entry.key == "time") continue;
      const auto probe = scene.probe_places.find(entry.key);
      if (probe == scene.probe_places.end() || scene.probes[probe->second].role != ProbeRole::input)
        refuse(entry.key_at, "there is no [input.{}]{}", entry.key, did_you_mean(entry.key, inputs.names()));
      if (entry.is_list() || entry.is_table())
        refuse(entry.at, "`{}` must be a number, not {}", entry.key, entry.type_name());
      const std::size_t input = scene.probes[probe->second].input;
      ++context.place;
      held[input] = allowed_value(inputs.list[input], context.number(entry), [&] { return entry.at; });
    }
    inputs.log.push_back({.frame = frame, .values = held, .line = row->at.line});
  }
  put_in_order(inputs);
}

Node log_rows(const InputLog& log, const Inputs& inputs, bool goes_by_clock) {
  Node rows = Node::list();
  for (std::size_t r = 0; r < log.size(); ++r) {
    Node& row = rows.items.emplace_back(goes_by_clock ? Node::table({{"time", static_cast<double>(log[r].frame) / 1e6}})
                                                      : Node::table({{"frame", log[r].frame}}));
    for (std::size_t i = 0; i < inputs.list.size(); ++i) {
      if (r == 0 || log[r].values[i] != log[r - 1].values[i])
        row.items.emplace_back(log[r].values[i]).key = inputs.list[i].name;
    }
  }
  return rows;
}

}  // namespace restep
