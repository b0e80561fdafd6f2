#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "driver/registry.hpp"
#include "scene/spec/agenda.hpp"

namespace restep {

// The items of an Agenda that one frame concerns, in the scene's order.
class DueList {
 public:
  struct Due {
    std::uint32_t place = 0;
    std::uint32_t event = all_events;  // Otherwise the one event that may match it.
    auto operator<=>(const Due&) const = default;
  };
  static constexpr std::uint32_t all_events = ~0U;

  // The caller still tests each one's schedule and filter. The list stands until the next call, which must be for the
  // same agenda, and not for an earlier frame.
  const std::vector<Due>& find(const Agenda& agenda, FrameNumber frame, const std::vector<Event>& events,
                               const Registry& entities) {
    if (frame < next_change_ && due_.size() == places_.size() && (events.empty() || !agenda.has_waiters())) return due_;
    places_.clear();
    next_change_ = agenda.append_current(frame, places_);
    due_.clear();
    for (const std::uint32_t place : places_) due_.push_back({.place = place});
    for (std::uint32_t e = 0; e < events.size() && agenda.has_waiters(); ++e) {
      waiting_.clear();
      for (const Id id : {events[e].a, events[e].b, events[e].collider_a, events[e].collider_b}) {
        if (id != no_id) append_waiting(agenda, id, entities);
      }
      for (const std::uint32_t place : waiting_) due_.push_back({.place = place, .event = e});
    }
    if (due_.size() == places_.size()) return due_;
    std::ranges::sort(due_);
    due_.erase(std::unique(due_.begin(), due_.end()), due_.end());
    return due_;
  }

  // The first event to try, and the end.
  static std::pair<std::size_t, std::size_t> events_of(const Due& due, std::size_t count) {
    return due.event == all_events ? std::pair<std::size_t, std::size_t>(0, count)
                                   : std::pair<std::size_t, std::size_t>(due.event, due.event + 1);
  }

 private:
  void append_waiting(const Agenda& agenda, Id id, const Registry& entities) {
    agenda.append_waiting(entities.name(id), waiting_);
    // An unnamed collider also goes by its body's tags.
    for (const Id tagged : {id, entities.owner(id)}) {
      if (tagged == no_id) continue;
      for (const std::string& tag : entities.tags(tagged)) agenda.append_waiting(tag, waiting_);
    }
  }

  std::vector<std::uint32_t> waiting_;
  std::vector<std::uint32_t> places_;
  std::vector<Due> due_;         // Those places, and the items that wait for one of the frame's events.
  FrameNumber next_change_ = 0;  // Of `places_`.
};

}  // namespace restep
