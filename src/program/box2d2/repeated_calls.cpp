#include "program/box2d2/repeated_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/toml.hpp"
#include "model/input_log.hpp"

namespace restep {

namespace {

// Visits each number with a name for it, such as "force_x".
void for_each_number(Node& node, const std::string& name, const std::function<void(Node&, const std::string&)>& visit) {
  if (node.is_number()) visit(node, name);
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    Node& item = node.items[i];
    if (node.is_list()) {
      for_each_number(item, name + (i == 0 ? "_x" : "_y"), visit);
    } else {
      for_each_number(item, item.key == "value" ? node["do"].text : item.key, visit);
    }
  }
}

bool is_negative_zero(double value) { return value == 0 && std::signbit(value); }

}  // namespace

std::string RepeatedCalls::series_of(const Node& action) {
  Node blank = action;
  for_each_number(blank, {}, [](Node& number, const std::string& /*name*/) { number.number = 0; });
  return toml_value(blank);
}

void RepeatedCalls::add(FrameNumber frame, const Node& action, std::size_t rank) {
  Series& series = series_[series_of(action)];
  series.action = action;
  series.rank = rank;
  Sample& sample = series.samples.emplace_back(Sample{.frame = frame});
  for_each_number(series.action, {},
                  [&](Node& number, const std::string& /*name*/) { sample.numbers.push_back(number.number); });
}

// One action for each unbroken stretch with the same numbers, and one for all the odd frames that share theirs.
std::vector<Node> RepeatedCalls::plain_actions(const Node& model, const std::vector<Sample>& samples) {
  constexpr std::size_t shortest_stretch = 4;
  const auto exactly = [](const Sample& sample) {
    std::vector<std::uint64_t> words;
    std::ranges::transform(sample.numbers, std::back_inserter(words),
                           [](double n) { return std::bit_cast<std::uint64_t>(n); });
    return words;
  };
  std::vector<Node> actions;
  const auto add_action = [&](const Sample& sample) -> Node& {
    std::size_t next = 0;
    for_each_number(actions.emplace_back(model), {},
                    [&](Node& number, const std::string& /*name*/) { number.number = sample.numbers[next++]; });
    return actions.back();
  };
  std::map<std::vector<std::uint64_t>, std::size_t> odd_frames;  // Places in `actions`.
  for (std::size_t start = 0, end = 0; start < samples.size(); start = end) {
    const std::vector<std::uint64_t> numbers = exactly(samples[start]);
    for (++end;
         end < samples.size() && samples[end].frame == samples[end - 1].frame + 1 && exactly(samples[end]) == numbers;)
      ++end;
    if (end - start >= shortest_stretch) {
      add_action(samples[start]).set("from", samples[start].frame);
      actions.back().set("to", samples[end - 1].frame);
      continue;
    }
    const auto [place, is_new] = odd_frames.try_emplace(numbers, actions.size());
    if (is_new || actions[place->second]["at"].items.size() + shortest_stretch > limit::points) {
      place->second = actions.size();
      add_action(samples[start]).set("at", Node::list());
    }
    for (std::size_t i = start; i < end; ++i) actions[place->second].find("at")->items.emplace_back(samples[i].frame);
  }
  for (Node& action : actions) {
    if (action["at"].items.size() == 1) action.set("at", Node(action["at"].items[0]));
  }
  return actions;
}

// Series that don't overlap in time share a column, so that a thousand short-lived bullets don't need a thousand.
RepeatedCalls::Column& RepeatedCalls::free_column(const std::string& stem, FrameNumber from, FrameNumber to) {
  auto column = std::ranges::find_if(columns_, [&](const Column& c) { return c.stem == stem && c.last_use < from; });
  if (column == columns_.end()) {
    const auto taken = std::ranges::count(columns_, stem, &Column::stem);
    columns_.push_back({.name = taken == 0 ? stem : fmt::format("{}_{}", stem, taken + 1), .stem = stem});
    column = std::prev(columns_.end());
  }
  column->last_use = to;
  return *column;
}

Node RepeatedCalls::logged_action(const Node& model, const std::vector<Sample>& samples) {
  const FrameNumber from = samples.front().frame;
  const FrameNumber to = samples.back().frame;
  const auto note = [](Column& column, FrameNumber frame, double value) {
    if (column.changes.empty() || column.changes.back().second != value) column.changes.emplace_back(frame, value);
  };
  Node action = model;
  std::size_t place = 0;
  for_each_number(action, {}, [&](Node& number, const std::string& name) {
    const std::size_t i = place++;
    number.number = samples[0].numbers[i];
    if (std::ranges::all_of(samples, [&](const Sample& sample) { return sample.numbers[i] == number.number; })) return;
    Column& column = free_column(name, from, to);
    for (const Sample& sample : samples) note(column, sample.frame, sample.numbers[i]);
    number.type = Node::Type::text;
    number.text = column.name;
    number.number = 0;
  });
  action.set("from", from);
  action.set("to", to);
  if (to - from + 1 == std::ssize(samples)) return action;
  Column& gate =
      free_column("do_" + (model["values"].items.empty() ? model["do"].text : model["values"].items[0].key), from, to);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (i > 0 && samples[i].frame > samples[i - 1].frame + 1) note(gate, samples[i - 1].frame + 1, 0);
    note(gate, samples[i].frame, 1);
  }
  action.set("when", gate.name);
  return action;
}

std::string RepeatedCalls::log_text() const {
  std::vector<std::tuple<FrameNumber, std::size_t, double>> changes;
  Strings names;
  for (const Column& column : columns_) {
    for (const auto& [frame, value] : column.changes) changes.emplace_back(frame, names.size(), value);
    names.push_back(column.name);
  }
  std::ranges::sort(changes);
  InputLog log;
  for (const auto& [frame, column, value] : changes) {
    if (log.empty()) log.push_back({.frame = frame, .values = std::vector<double>(names.size())});
    if (log.back().frame != frame) log.push_back({.frame = frame, .values = log.back().values});
    log.back().values[column] = value;
  }
  return log_csv(names, log);
}

std::string RepeatedCalls::write(Node& actions, Node& inputs) {
  constexpr std::size_t most_plain_actions = 12;
  std::vector<Series*> order;
  for (auto& entry : series_) order.push_back(&entry.second);
  std::ranges::stable_sort(order, {}, [](const Series* s) { return std::pair(s->rank, s->samples[0].frame); });
  for (Series* series : order) {
    std::vector<Node> written = plain_actions(series->action, series->samples);
    // A log can't tell -0 from 0.
    std::vector<Sample> exceptions;
    std::vector<Sample> logged;
    for (Sample& sample : series->samples)
      (std::ranges::any_of(sample.numbers, is_negative_zero) ? exceptions : logged).push_back(std::move(sample));
    if (written.size() > most_plain_actions && !logged.empty()) {
      written = plain_actions(series->action, exceptions);
      written.push_back(logged_action(series->action, logged));
    }
    std::ranges::move(written, std::back_inserter(actions.items));
  }
  for (const Column& column : columns_) {
    const auto [low, high] = std::ranges::minmax(column.changes, {}, &std::pair<FrameNumber, double>::second);
    inputs.set(column.name,
               Node::table({{"range", Node::list({std::min(low.second, 0.0), std::max(high.second, 0.0)})}}));
  }
  return columns_.empty() ? "" : log_text();
}

}  // namespace restep
