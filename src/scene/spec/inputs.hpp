#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/input_log.hpp"
#include "scene/spec/script.hpp"

namespace restep {

// An [input.NAME]: a number that a log or the seed supplies at each frame. It has `values` or `range`.
struct Input {
  std::string name;
  std::vector<double> values;
  std::optional<Vec> range;  // Low and high.
  std::optional<Time> hold;
  // For a [program].
  std::string key;
  const Node* keys = nullptr;
  std::string mouse;

  std::vector<std::pair<std::size_t, double>> key_values;  // A place in `key_names`, and the value that holds that key.
  Location at;

  bool is_control() const { return !key.empty() || keys != nullptr || !mouse.empty(); }
  double start() const { return range ? std::clamp(0.0, range->x, range->y) + 0.0 : values.front(); }
  // The value that it takes for this number, if it takes any, and else the message that says what it does take.
  std::optional<double> allowed(double value) const;
  std::string why_not(double value) const;
};

struct Inputs {
  std::vector<Input> list;
  bool is_random = false;
  InputLog log;                // Before its first row, each input has its starting value.
  bool goes_by_clock = false;  // The log is a game's, and has times.
  const SourceFile* log_file = nullptr;

  Strings names() const {
    Strings all;
    for (const Input& input : list) all.push_back(input.name);
    return all;
  }
  std::vector<double> starting_values() const {
    std::vector<double> all;
    for (const Input& input : list) all.push_back(input.start());
    return all;
  }
  double value_in(const InputRow* row, std::size_t input) const {
    return row != nullptr ? row->values[input] : list[input].start();
  }
  // "frame 9" or "0.15 s"
  std::string moment_of(const InputRow& row) const {
    return goes_by_clock ? shortest(static_cast<double>(row.frame) / 1e6) + " s" : "frame " + std::to_string(row.frame);
  }
  Location place_of(const InputRow& row) const { return {.file = log_file, .line = row.line, .column = 1}; }
};

}  // namespace restep
