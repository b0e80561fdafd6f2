#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "scene/spec/script.hpp"

namespace restep {

// An [input.NAME]: a number that a log or the seed supplies at each frame. It has `values` or `range`.
struct Input {
  std::string name;
  std::vector<double> values;
  std::optional<Vec> range;  // Low and high.
  std::optional<Time> hold;

  double start() const { return range ? std::clamp(0.0, range->x, range->y) + 0.0 : values.front(); }
};

struct InputLog {
  struct Row {
    FrameNumber frame = 0;
    std::size_t first_value = 0;  // Its place in `values`.
    std::size_t offset = 0;       // In the file.
  };

  const SourceFile* file = nullptr;
  std::vector<Row> rows;       // In rising order of frame. Each holds until the next.
  std::vector<double> values;  // One for each input in each row.
};

struct Inputs {
  std::vector<Input> list;
  bool is_random = false;
  InputLog log;  // With no rows, each input keeps its starting value.

  // The row that holds at `frame`. Null before the first.
  const InputLog::Row* row_at(FrameNumber frame) const {
    const auto next = std::ranges::upper_bound(log.rows, frame, {}, &InputLog::Row::frame);
    return next == log.rows.begin() ? nullptr : &*std::prev(next);
  }
  double value_in(const InputLog::Row* row, std::size_t input) const {
    return row != nullptr ? log.values[row->first_value + input] : list[input].start();
  }
};

}  // namespace restep
