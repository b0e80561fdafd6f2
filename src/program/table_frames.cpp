#include "program/table_frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/io/encoding.hpp"

namespace restep {

TableFrames::TableFrames(std::string text, double rate, bool is_cut) {
  if (is_cut) text.erase(text.rfind('\n') + 1);
  SourceFile file{.path = "the program's table", .text = replace_all(as_utf8(text), "\r\n", "\n")};
  if (file.text.starts_with("\xef\xbb\xbf")) file.text.erase(0, 3);
  for (int attempt = 0; attempt < 2 && !source_; ++attempt) {
    try {
      source_ = std::make_unique<CsvSource>(file, rate);
    } catch (const Error& error) {
      if (!damage) damage = error;
      std::size_t end = 0;
      for (int line = 1; line < error.diagnostics[0].line; ++line) end = file.text.find('\n', end) + 1;
      file.text.resize(end);
    }
  }
  if (!source_) return;
  // The last frame of a table that broke off may lack some of its rows.
  last_frame_ = source_->info().last_frame - (is_cut || damage ? 1 : 0);
  rows_ = source_->next();
}

std::optional<ProgramFrame> TableFrames::next() {
  if (number_ > last_frame_) return std::nullopt;
  ProgramFrame frame;
  frame.is_blank = rows_->number > number_++;
  if (frame.is_blank && last_key_ == 0) return frame;
  const auto is_missing = [&](const BodyState& state) {
    for (std::size_t field = 0; field < state.values.size(); ++field) {
      if (has(fields(), field) && !std::isfinite(state.values[field])) return true;
    }
    return false;
  };
  if (frame.is_blank || std::ranges::any_of(rows_->states, is_missing)) {
    const char* what = frame.is_blank ? "has no rows" : "has a value that is missing or isn't finite";
    damage.emplace(Exit::bad_input,
                   std::vector{error_at({}, fmt::format("the program's table {} at frame {}", what, number_ - 1))});
    last_frame_ = -1;
    return std::nullopt;
  }
  std::map<Id, ProgramKey> gone = std::exchange(keys_, {});
  std::map<ProgramKey, BodyState> states;
  for (std::size_t i = 0; i < rows_->ids.size(); ++i) {
    const Id id = rows_->ids[i];
    const auto old = gone.extract(id);
    const ProgramKey key = keys_[id] = old ? old.mapped() : ++last_key_;
    BodyState& state = states[key] = rows_->states[i];
    for (std::size_t field = 0; field < state.values.size(); ++field) {
      if (!has(fields(), field)) state.values[field] = field == BodyState::awake ? 1 : 0;
    }
    if (!old)
      frame.changes.push_back(
          {.type = EntityChange::Type::created, .key = key, .spec = Body{.name = source_->entities()[id].name}});
  }
  for (const auto& [id, key] : gone) frame.changes.push_back({.type = EntityChange::Type::destroyed, .key = key});
  for (const auto& [key, state] : states) frame.states.push_back(state);
  rows_ = source_->next();
  return frame;
}

}  // namespace restep
