#pragma once

#include <cstdint>
#include <set>
#include <string_view>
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

  // Appends, in rising order, those whose schedules span the frame, but for those that `append_waiting` gives.
  // Returns the next frame for which the answer may differ.
  FrameNumber append_current(FrameNumber frame, std::vector<std::uint32_t>& places) const;
  // Appends those that may wait for an event with a side of this name or tag, whatever their schedules.
  void append_waiting(std::string_view label, std::vector<std::uint32_t>& places) const;
  bool has_waiters() const { return !by_label_.empty(); }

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

  void add_waiter(std::string_view pattern, std::uint32_t place);

  std::vector<Shelf> shelves_;

  // By the hash of a name, a tag, or a glob's literal start.
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> by_label_;
  std::set<std::size_t> start_lengths_;  // Of those globs.
};

}  // namespace restep
