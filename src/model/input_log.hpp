#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "model/entities.hpp"

namespace restep {

// The inputs' values from one frame on.
struct InputRow {
  FrameNumber frame = 0;       // In a log that goes by a game's clock, microseconds.
  std::vector<double> values;  // One for each of the scene's inputs.
  int line = 0;                // In the file that it was read from, if it was.
};

template <class Archive>
void transfer(Archive& archive, InputRow& row) {
  archive(row.frame, row.values);
}

// In rising order of frame. Each row holds until the next. `scene/load/input_log.hpp` reads one.
using InputLog = std::vector<InputRow>;

// The row that holds at `frame`. Null before the first.
const InputRow* row_at(const InputLog& log, FrameNumber frame);

// As a file for `inputs`. `names` are those of the inputs.
std::string log_csv(const Strings& names, const InputLog& log, bool goes_by_clock = false);

// Whether a log still does what it must. Its rows before `first_changed` are those of the last one that did. The test
// may cut off rows that it didn't need.
using LogTest = std::function<bool(InputLog& tried, std::size_t first_changed)>;
// Takes out rows, waiting and needless presses for as long as the test holds. The first row stays.
void minimize_log(InputLog& log, const LogTest& still_works);

}  // namespace restep
