#include "scene/spec/agenda.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <string>

#include "base/hash.hpp"
#include "model/selector.hpp"

namespace restep {

namespace {

bool is_list_of_names(const Strings& selector) {
  return !selector.empty() &&
         std::ranges::none_of(selector, [](const std::string& p) { return is_glob(p) || p.starts_with('#'); });
}

}  // namespace

Agenda::Agenda(const std::vector<Item>& items) {
  // Of `a = "ground", b = "crate_7"`, the crate's name is the one that tells the filters apart.
  std::map<Strings, std::size_t> uses;
  for (const Item& item : items) {
    if (item.filter == nullptr) continue;
    for (const Strings* side : {&item.filter->a, &item.filter->b})
      uses[*side] += is_list_of_names(*side) ? 1 : items.size() * 2 + 1;
  }
  std::map<int, Shelf> shelves;
  for (std::uint32_t place = 0; place < items.size(); ++place) {
    const auto& [schedule, filter] = items[place];
    const Strings* side = filter == nullptr ? nullptr : uses[filter->a] <= uses[filter->b] ? &filter->a : &filter->b;
    if (side != nullptr && is_list_of_names(*side)) {
      for (const std::string& name : *side) by_name_[hash_text(name)].push_back(place);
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
