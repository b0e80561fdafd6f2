#include "trace/event_matcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace restep {

EventMatcher::EventMatcher(const FrameSource& expected, const FrameSource& actual,
                           const std::optional<Tolerance>& tolerance)
    : expected_(expected),
      actual_(actual),
      loose_(tolerance.has_value()),
      allowed_(tolerance ? static_cast<FrameNumber>(tolerance->event_frames) : 0) {}

void EventMatcher::add(const Frame& expected, const Frame& actual) {
  constexpr FrameNumber patience = 64;  // An event later than this is another event.
  if (expected.number / patience != latest_ / patience) give_up_before(expected.number - allowed_ - patience);
  latest_ = expected.number;
  // A hash covers all of an event but the material that a query hit.
  const auto same_material = [&](const Event& a, const Event& b) {
    return material_hit(a, true) == material_hit(b, false);
  };
  if (expected.hash == actual.hash && std::ranges::equal(expected.events, actual.events, same_material)) return;
  for (const Event& event : expected.events) offer(event, latest_, true);
  for (const Event& event : actual.events) offer(event, latest_, false);
}

bool EventMatcher::awaits(bool expected, FrameNumber number) const {
  // Once one event is out of time the runs differ, and there is no need to go on.
  bool any = false;
  for (const auto& [key, queue] : waiting_) {
    if (queue.front().expected == expected) continue;
    if (number - queue.front().frame > allowed_) return false;
    any = true;
  }
  return any && !first;
}

void EventMatcher::add_past_end(bool expected, const Frame& frame) {
  for (const Event& event : frame.events) offer(event, frame.number, expected);
}

void EventMatcher::finish(bool events_go_on) { give_up_before(latest_ + 1 - (events_go_on ? allowed_ : 0)); }

std::string EventMatcher::material_hit(const Event& event, bool expected) const {
  if (event.type != EventType::query_hit || event.material_b == 0) return {};
  return side(expected).info().materials.at(event.material_b - 1);
}

void EventMatcher::offer(const Event& event, FrameNumber frame, bool expected) {
  const EntityTable& names = side(expected).entities();
  if (loose_ && (event.type == EventType::sleep || event.type == EventType::wake)) return;
  Event sorted = event;
  if (is_contact(event.type) && names[event.b].name < names[event.a].name) {
    std::swap(sorted.a, sorted.b);
    std::swap(sorted.collider_a, sorted.collider_b);
  }
  const std::string material = material_hit(event, expected);
  const std::string key = join({describe(sorted, names), names[sorted.a].name, names[sorted.b].name, material}, "\n");
  const auto entry = waiting_.find(key);
  if (entry == waiting_.end() || entry->second.front().expected == expected) {
    const std::string text = describe(event, names) + (material.empty() ? "" : fmt::format(" (material {})", material));
    if (frame <= latest_)
      waiting_[key].push_back({.frame = frame, .expected = expected, .text = text, .subject = names[event.a].name});
    return;
  }
  std::deque<Waiting>& queue = entry->second;
  // A partner in time is better than an older one that isn't.
  auto partner = std::ranges::find_if(queue, [&](const Waiting& other) { return frame - other.frame <= allowed_; });
  if (partner == queue.end()) report(*(partner = queue.begin()), frame);
  queue.erase(partner);
  if (queue.empty()) waiting_.erase(entry);
}

void EventMatcher::give_up_before(FrameNumber frame) {
  for (auto& entry : waiting_) {
    for (std::deque<Waiting>& queue = entry.second; !queue.empty() && queue.front().frame < frame; queue.pop_front())
      report(queue.front(), std::nullopt);
  }
  std::erase_if(waiting_, [](const auto& entry) { return entry.second.empty(); });
}

void EventMatcher::report(const Waiting& event, std::optional<FrameNumber> partner) {
  ++count;
  if (first && first->frame <= event.frame) return;
  const auto own = static_cast<double>(event.frame);
  const double other = partner ? static_cast<double>(*partner) : NAN;
  first = {.frame = event.frame,
           .body = event.subject,
           .field = "event",
           .expected = event.expected ? own : other,
           .actual = event.expected ? other : own};
  first_text =
      partner
          ? fmt::format("{} is {} {}", event.text, counted(static_cast<std::uint64_t>(*partner - event.frame), "frame"),
                        event.expected ? "late" : "early")
          : fmt::format("{} at frame {} is {}", event.text, event.frame, event.expected ? "missing" : "new");
}

}  // namespace restep
