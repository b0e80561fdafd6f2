#pragma once

#include <deque>
#include <map>

#include "trace/compare.hpp"

namespace restep {

// Pairs the events of two runs by type and sides, to say which are late, early, missing or new.
class EventMatcher {
 public:
  // With `tolerance`, sleep and wake are passed over, and events may be a little early or late.
  explicit EventMatcher(const std::optional<Tolerance>& tolerance);
  void add(const Frame& expected, const Roster& expected_names, const Frame& actual, const Roster& actual_names);
  void finish();

  std::optional<Difference> first;
  std::string first_text;
  std::uint64_t count = 0;

 private:
  struct Waiting {
    FrameNumber frame;
    bool expected;
    std::string text;
    std::string subject;
  };

  void offer(const Event& event, const Roster& names, FrameNumber frame, bool expected);
  void give_up_before(FrameNumber frame);
  void report(const Waiting& event, std::optional<FrameNumber> partner);

  bool loose_;
  FrameNumber allowed_;
  FrameNumber latest_ = 0;
  std::map<std::string, std::deque<Waiting>> waiting_;
};

}  // namespace restep
