#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "trace/compare.hpp"

namespace restep {

// Pairs the events of two runs by type and sides, to say which are late, early, missing or new.
class EventMatcher {
 public:
  // With `tolerance`, sleep and wake are skipped, and events may be a little early or late.
  EventMatcher(const FrameSource& expected, const FrameSource& actual, const std::optional<Tolerance>& tolerance);

  // Two frames of the same number.
  void add(const Frame& expected, const Frame& actual);
  // Whether an event of the other run has no partner yet, and could find one in this run's frame `number`.
  bool awaits(bool expected, FrameNumber number) const;
  // A frame after the last that both runs have. Its events count only as partners for earlier ones.
  void add_past_end(bool expected, const Frame& frame);
  // Reports the events that are still without a partner. If `events_go_on`, the runs have later frames whose events
  // weren't kept, so an event whose partner could be there isn't reported.
  void finish(bool events_go_on);

  std::optional<Difference> first;
  std::string first_text;
  std::uint64_t count = 0;  // Of differences.

 private:
  struct Waiting {
    FrameNumber frame;
    bool expected;
    std::string text;
    std::string subject;
  };

  const FrameSource& side(bool expected) const { return expected ? expected_ : actual_; }
  std::string material_hit(const Event& event, bool expected) const;
  void offer(const Event& event, FrameNumber frame, bool expected);
  void give_up_before(FrameNumber frame);
  void report(const Waiting& event, std::optional<FrameNumber> partner);

  const FrameSource& expected_;
  const FrameSource& actual_;
  bool loose_;
  FrameNumber allowed_;
  FrameNumber latest_ = 0;
  std::map<std::string, std::deque<Waiting>> waiting_;
};

}  // namespace restep
