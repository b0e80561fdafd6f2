#include "scene/spec/agenda.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <string>

#include "base/hash.hpp"
#include "model/selector.hpp"

namespace restep {

namespace {

// Up to this many filters, it is quicker to try each on every event.
constexpr std::ptrdiff_t few_filters = 2;
constexpr std::uint64_t glob_seed = 1;  // So that "crate_1" and "crate_1*" have different keys.

std::string_view without_tag_mark(std::string_view pattern) { return pattern.substr(pattern.starts_with('#') ? 1 : 0); }

bool can_be_looked_up(const Strings& selector) {
  return !selector.empty() && std::ranges::none_of(selector, [](const std::string& pattern) {
    return literal_start(without_tag_mark(pattern)).empty();
  });
}

}  // namespace

void Agenda::add_waiter(std::string_view pattern, std::uint32_t place) {
  by_label_[hash_text(pattern)].push_back(place);  // Any pattern may be some entity's very name.
  const std::string_view label = without_tag_mark(pattern);
  if (is_glob(label)) {
    start_lengths_.insert(literal_start(label).size());
    by_label_[hash_text(literal_start(label), glob_seed)].push_back(place);
  } else if (label != pattern) {
    by_label_[hash_text(label)].push_back(place);
  }
}

void Agenda::append_waiting(std::string_view label, std::vector<std::uint32_t>& places) const {
  const auto append = [&](std::uint64_t key) {
    if (const auto found = by_label_.find(key); found != by_label_.end())
      places.insert(places.end(), found->second.begin(), found->second.end());
  };
  append(hash_text(label));
  for (const std::size_t length : start_lengths_) {
    if (length <= label.size()) append(hash_text(label.substr(0, length), glob_seed));
  }
}

Agenda::Agenda(const std::vector<Item>& items) {
  // Of `a = "ground", b = "crate_7"`, the crate's name is the one that tells the filters apart.
  std::map<Strings, std::size_t> uses;
  for (const Item& item : items) {
    if (item.filter == nullptr) continue;
    for (const Strings* side : {&item.filter->a, &item.filter->b})
      uses[*side] += can_be_looked_up(*side) ? 1 : items.size() * 2 + 1;
  }
  const bool has_many_filters = std::ssize(items) - std::ranges::count(items, nullptr, &Item::filter) > few_filters;
  std::map<int, Shelf> shelves;
  for (std::uint32_t place = 0; place < items.size(); ++place) {
    const auto& [schedule, filter] = items[place];
    const Strings* side = filter == nullptr ? nullptr : uses[filter->a] <= uses[filter->b] ? &filter->a : &filter->b;
    if (side != nullptr && has_many_filters && can_be_looked_up(*side)) {
      for (const std::string& pattern : *side) add_waiter(pattern, place);
      continue;
    }
    const auto add = [&](FrameNumber from, FrameNumber to) {
      Shelf& shelf = shelves[static_cast<int>(std::bit_width(static_cast<std::uint64_t>(to - from))) / 2];
      shelf.longest = std::max(shelf.longest, to - from);
      shelf.spans.push_back({.from = from, .to = to, .place = place});
    };
    for (const Time time : schedule->at) add(time.frame, time.frame);
    if (schedule->at.empty())
      add(schedule->first(), std::max(schedule->first(), schedule->to.value_or(Time{limit::frames}).frame));
  }
  for (auto& [size, shelf] : shelves) {
    std::ranges::stable_sort(shelf.spans, {}, &Span::from);
    shelves_.push_back(std::move(shelf));
  }
}

FrameNumber Agenda::append_current(FrameNumber frame, std::vector<std::uint32_t>& places) const {
  FrameNumber next_change = limit::frames + 1;
  for (const Shelf& shelf : shelves_) {
    auto span = std::ranges::lower_bound(shelf.spans, frame - shelf.longest, {}, &Span::from);
    for (; span != shelf.spans.end() && span->from <= frame; ++span) {
      if (span->to < frame) continue;
      places.push_back(span->place);
      next_change = std::min(next_change, span->to + 1);
    }
    if (span != shelf.spans.end()) next_change = std::min(next_change, span->from);
  }
  if (!std::ranges::is_sorted(places)) std::ranges::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return next_change;
}

}  // namespace restep
