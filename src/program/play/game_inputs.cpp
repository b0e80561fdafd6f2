#include "program/play/game_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <utility>

namespace restep {

namespace {

Controls controls_for(const Inputs& inputs, const std::vector<double>& values) {
  Controls controls;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Input& input = inputs.list[i];
    for (const auto& [key, value] : input.key_values) {
      if (values[i] == value) controls.keys.set(key);
    }
    if (input.mouse == "x") controls.x = static_cast<std::int16_t>(std::lround(values[i]));
    if (input.mouse == "y") controls.y = static_cast<std::int16_t>(std::lround(values[i]));
    if (const std::optional<std::size_t> button = find_button(input.mouse); button && values[i] != 0)
      controls.buttons.set(*button);
  }
  return controls;
}

}  // namespace

std::size_t LoggedPlayer::rows_due(Microseconds time, FrameNumber frame) const {
  const InputLog& log = scene_.inputs.log;
  const InputRow* row = row_at(log, scene_.inputs.goes_by_clock ? time : frame);
  return row != nullptr ? static_cast<std::size_t>(row - log.data()) + 1 : 0;
}

std::vector<double> LoggedPlayer::values_after(std::size_t rows) const {
  return rows == 0 ? scene_.inputs.starting_values() : scene_.inputs.log[rows - 1].values;
}

std::vector<double> LoggedPlayer::values_at(Microseconds time, FrameNumber frame) {
  if (!scene_.inputs.is_random) return values_after(rows_due(time, frame));
  const auto tick = static_cast<FrameNumber>(static_cast<double>(time) * scene_.solver.rate / 1e6);
  std::vector<double> values;
  for (std::size_t i = 0; i < scene_.inputs.list.size(); ++i) values.push_back(random_.value(i, tick));
  return values;
}

Steering Steering::replaying(const InputLog& given, const Inputs& inputs) {
  Steering steering{.log = given, .settled = limit::frames, .goes_by_clock = true};
  for (std::size_t input = 0; input < inputs.list.size(); ++input) steering.varied.push_back(input);
  return steering;
}

void LoggedPlayer::steer(Steering* steering) {
  if (steering_ != nullptr) steering->given = steering_->given;
  steering_ = steering;
}

std::vector<double> LoggedPlayer::give(const GameMessage& question) {
  std::vector<double> values = values_at(question.time, question.steps);
  if (steering_ == nullptr) return values;
  if (const InputRow* row = row_at(steering_->log, steering_->goes_by_clock ? question.time : question.steps)) {
    for (const std::size_t input : steering_->varied) values[input] = row->values[input];
  }
  InputLog& given = steering_->given;
  // A log by time holds one row for each moment.
  if (given.empty() || (given.back().values != values && given.back().frame != question.time))
    given.push_back({.frame = question.time, .values = values});
  is_holding_back_ = given.back().values != values;
  return given.back().values;
}

GameAnswer LoggedPlayer::lasting(GameAnswer answer, const GameMessage& question) const {
  if (steering_ == nullptr || scene_.inputs.is_random) return answer;
  // `give` holds a second change in one moment back until the next.
  answer.next_time = is_holding_back_ ? question.time + 1 : INT64_MAX;
  answer.next_step = std::max(steering_->settled, question.steps) + 1;
  const auto end_at_next_row = [&](const InputLog& log, bool goes_by_clock) {
    const auto next =
        std::ranges::upper_bound(log, goes_by_clock ? question.time : question.steps, {}, &InputRow::frame);
    std::int64_t& end = goes_by_clock ? answer.next_time : answer.next_step;
    if (next != log.end()) end = std::min(end, next->frame);
  };
  end_at_next_row(scene_.inputs.log, scene_.inputs.goes_by_clock);
  end_at_next_row(steering_->log, steering_->goes_by_clock);
  return answer;
}

// It gives one row at a time, so that a tap between two of the game's polls still makes its events.
GameAnswer LoggedPlayer::controls(const GameMessage& question) {
  has_read_controls_ = true;
  if (scene_.inputs.is_random || steering_ != nullptr)
    return lasting({.controls = controls_for(scene_.inputs, give(question))}, question);
  const std::size_t due = rows_due(question.time, question.steps);
  if (rows_given_ < due) ++rows_given_;
  return {.controls = controls_for(scene_.inputs, values_after(rows_given_)), .has_more = rows_given_ < due};
}

GameAnswer LoggedPlayer::input(const GameMessage& question) {
  const std::vector<Input>& inputs = scene_.inputs.list;
  const auto found = std::ranges::find(inputs, question.text.data(), &Input::name);
  if (found == inputs.end()) return {.value = question.value};
  names_read_.insert(found->name);
  return lasting({.value = give(question)[static_cast<std::size_t>(found - inputs.begin())]}, question);
}

Microseconds LoggedPlayer::time_of_last_row() const {
  if (steering_ != nullptr && steering_->goes_by_clock && !steering_->log.empty()) return steering_->log.back().frame;
  return scene_.inputs.goes_by_clock && !scene_.inputs.log.empty() ? scene_.inputs.log.back().frame : 0;
}

std::vector<Diagnostic> LoggedPlayer::unread_inputs() const {
  std::vector<Diagnostic> errors;
  for (const Input& input : scene_.inputs.list) {
    if (names_read_.contains(input.name) || (input.is_control() && has_read_controls_)) continue;
    if (input.is_control()) {
      errors.push_back(error_at(input.at,
                                "the program never read the keys or the mouse through Xlib, so no key or "
                                "mouse input reached it; have it call `restep_input`"));
      break;
    }
    errors.push_back(error_at(input.at, fmt::format("the program never called restep_input(\"{}\", ...); give this "
                                                    "input a `key`, `keys` or `mouse`, or remove it",
                                                    input.name)));
  }
  return errors;
}

void LivePlayer::note(const std::string& name, const char* key, std::string_view control, Microseconds time,
                      double value) {
  Column& column = columns_[name];
  column.table = Node::table({{key, std::string(control)}});
  column.changes[time] = value;
}

GameAnswer LivePlayer::controls(const GameMessage& question) {
  const Controls& now = question.controls;
  for (std::size_t i = 0; i < key_count; ++i) {
    const std::string_view key = key_names[i].name;
    if (now.keys[i] != held_.keys[i]) note("key_" + lower(key), "key", key, question.time, now.keys[i] ? 1 : 0);
  }
  for (std::size_t i = 0; i < button_names.size(); ++i) {
    if (now.buttons[i] != held_.buttons[i])
      note(fmt::format("mouse_{}", button_names[i]), "mouse", button_names[i], question.time, now.buttons[i] ? 1 : 0);
  }
  if (now.x != held_.x) note("mouse_x", "mouse", "x", question.time, now.x);
  if (now.y != held_.y) note("mouse_y", "mouse", "y", question.time, now.y);
  held_ = now;
  return {.controls = now};
}

// A log has one value for each moment, so a second call at that moment gets the first one's.
double LivePlayer::input(const GameMessage& question) {
  Column& column = columns_.try_emplace(question.text.data(), Column{.table = Node::table()}).first->second;
  const double value = std::isfinite(question.value) ? question.value + 0.0 : 0;
  if (column.read_at != question.time && value != column.latest()) column.changes[question.time] = value;
  column.read_at = question.time;
  return column.latest();
}

Node LivePlayer::input_tables() const {
  Node tables = Node::table();
  for (const auto& [name, column] : columns_) {
    Node table = column.table;
    if (table.find("key") == nullptr && !find_button(table["mouse"].text)) {
      double low = 0;
      double high = 0;
      for (const auto& [time, value] : column.changes) {
        low = std::min(low, value);
        high = std::max(high, value);
      }
      table.set("range", Node::list({low, high}));
    }
    tables.set(name, std::move(table));
  }
  return tables;
}

std::string LivePlayer::log_text() const {
  Strings names;
  std::set<Microseconds> times{0, last_step_};
  for (const auto& [name, column] : columns_) {
    names.push_back(name);
    for (const auto& [time, value] : column.changes) times.insert(time);
  }
  InputLog log;
  for (const Microseconds time : times) {
    InputRow& row = log.emplace_back(InputRow{.frame = time});
    for (const auto& [name, column] : columns_) {
      const auto next = column.changes.upper_bound(time);
      row.values.push_back(next == column.changes.begin() ? 0 : std::prev(next)->second);
    }
  }
  return log_csv(names, log, true);
}

}  // namespace restep
