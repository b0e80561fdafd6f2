#include "model/input_log.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/csv.hpp"

namespace restep {

namespace {

// The row before them holds on in their place, or with `closes_gap` all later ones come sooner.
InputLog without_rows(const InputLog& log, std::size_t first, std::size_t count, bool closes_gap) {
  InputLog kept(log.begin(), log.begin() + static_cast<std::ptrdiff_t>(first));
  for (std::size_t i = first + count; i < log.size(); ++i) {
    kept.push_back(log[i]);
    if (closes_gap) kept.back().frame -= log[first + count].frame - log[first].frame;
  }
  return kept;
}

}  // namespace

const InputRow* row_at(const InputLog& log, FrameNumber frame) {
  const auto next = std::ranges::upper_bound(log, frame, {}, &InputRow::frame);
  return next == log.begin() ? nullptr : &*std::prev(next);
}

std::string log_csv(const Strings& names, const InputLog& log, bool goes_by_clock) {
  std::string text = goes_by_clock ? "time" : "frame";
  for (const std::string& name : names) text += "," + csv_cell(name);
  for (const InputRow& row : log) {
    text += "\n" + (goes_by_clock ? shortest(static_cast<double>(row.frame) / 1e6) : std::to_string(row.frame));
    for (const double value : row.values) text += "," + shortest(value);
  }
  return text + "\n";
}

void minimize_log(InputLog& log, const LogTest& still_works) {
  const auto accept = [&](InputLog tried, std::size_t first_changed) {
    if (!still_works(tried, first_changed)) return false;
    log = std::move(tried);
    return true;
  };
  for (std::size_t count = std::max<std::size_t>(log.size() / 4, 1); count > 0; count /= 2) {
    for (std::size_t first = 1; first + count <= log.size();) {
      if (!accept(without_rows(log, first, count, true), first) &&
          !accept(without_rows(log, first, count, false), first))
        first += count;
    }
  }
  // What is left may still press buttons that do nothing.
  for (std::size_t row = 1; row < log.size(); ++row) {
    for (std::size_t input = 0; row < log.size() && input < log[row].values.size(); ++input) {
      if (log[row].values[input] == log[row - 1].values[input]) continue;
      InputLog tried = log;
      tried[row].values[input] = log[row - 1].values[input];
      accept(std::move(tried), row);
    }
  }
  log.erase(std::ranges::unique(log, {}, &InputRow::values).begin(), log.end());
}

}  // namespace restep
