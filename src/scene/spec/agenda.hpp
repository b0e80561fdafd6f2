#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "scene/spec/script.hpp"

namespace restep {

// Finds the few actions, queries or expectations that a frame concerns, without looking at all the others.
class Agenda {
 public:
  struct Item {
    const Schedule* schedule = nullptr;
    const EventFilter* filter = nullptr;  // If it waits for events.
  };

  Agenda() = default;
  explicit Agenda(const std::vector<Item>& items);

  // Appends, in rising order, those whose schedules span the frame, but for those that `waiting_for` gives.
  // Returns the next frame for which the answer may differ.
  FrameNumber append_current(FrameNumber frame, std::vector<std::uint32_t>& places) const;
  // Those that wait for an event with a side of exactly this name, whatever their schedules. Null if there are none.
  const std::vector<std::uint32_t>* waiting_for(std::uint64_t name_hash) const {
    const auto found = by_name_.find(name_hash);
    return found != by_name_.end() ? &found->second : nullptr;
  }
  bool has_named_waiters() const { return !by_name_.empty(); }

 private:
  struct Span {
    FrameNumber from = 0;
    FrameNumber to = 0;
    std::uint32_t place = 0;
  };
  // Spans of about the same length, in order of their starts. So those that hold a frame stand close together.
  struct Shelf {
    FrameNumber longest = 0;
    std::vector<Span> spans;
  };

  std::vector<Shelf> shelves_;
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> by_name_;
};

}  // namespace restep
