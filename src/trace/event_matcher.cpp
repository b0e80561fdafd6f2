#include "trace/event_matcher.hpp"

#include <fmt/core.h>

namespace restep {

EventMatcher::EventMatcher(const std::optional<Tolerance>& tolerance)
    : loose_(tolerance.has_value()), allowed_(tolerance ? static_cast<FrameNumber>(tolerance->event_frames) : 0) {}

void EventMatcher::add(const Frame& expected, const Roster& expected_names, const Frame& actual,
                       const Roster& actual_names) {
  constexpr FrameNumber patience = 64;  // An event later than this is another event.
  if (expected.number / patience != latest_ / patience) give_up_before(expected.number - allowed_ - patience);
  latest_ = expected.number;
  if (expected.hash == actual.hash) return;
  for (const Event& event : expected.events) offer(event, expected_names, latest_, true);
  for (const Event& event : actual.events) offer(event, actual_names, latest_, false);
}

// An event near the end may have its partner beyond it.
void EventMatcher::finish() { give_up_before(latest_ - allowed_ + 1); }

void EventMatcher::offer(const Event& event, const Roster& names, FrameNumber frame, bool expected) {
  if (loose_ && (event.type == EventType::sleep || event.type == EventType::wake)) return;
  Event sorted = event;
  if (is_contact(event.type) && names[event.b].name < names[event.a].name) {
    std::swap(sorted.a, sorted.b);
    std::swap(sorted.collider_a, sorted.collider_b);
  }
  const auto entry = waiting_.try_emplace(describe(sorted, names)).first;
  std::deque<Waiting>& queue = entry->second;
  if (queue.empty() || queue.front().expected == expected) {
    queue.push_back(
        {.frame = frame, .expected = expected, .text = describe(event, names), .subject = names[event.a].name});
    return;
  }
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
