#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/words.hpp"
#include "model/tolerance.hpp"
#include "trace/stream.hpp"

namespace restep {

// One value that differs. `body` may be a probe's name, with the field "probe". Other fields that aren't a
// body's are "exists", "static", "event", "frames", "rate", "probe_name" and "hash".
struct Difference {
  FrameNumber frame = 0;
  std::string body;
  std::string field;
  double expected = 0;  // NaN where there is none.
  double actual = 0;
};

struct Comparison {
  std::optional<Difference> first;
  double rate = 60;
  double units_per_meter = 1;
  FrameNumber values_frame = 0;  // Where the values of `first` come from; later than its frame in a thinned trace.
  Strings at_that_frame;         // The events of the body that differs first.

  std::uint64_t bodies_at_first = 0;
  std::uint64_t bodies_at_most = 0;  // That have differed at all, reached by `spread_frame`.
  FrameNumber spread_frame = 0;
  std::optional<Difference> largest;  // Of position.
  std::optional<Difference> largest_turn;

  std::string first_event_difference;
  std::uint64_t event_differences = 0;

  std::uint64_t frames = 0;  // That both have.
  std::uint64_t frames_with_values = 0;
  std::uint64_t values = 0;  // Bodies, summed over the frames whose hashes didn't settle it.
  std::string tolerance;     // "position=0.01 angle=0.1". Empty if it was bit for bit.
  Strings compared;          // Fields.
  Strings left_out;          // Fields, and with `partial` the frames, bodies and probes that only one run has.
  // Why it proves nothing that no difference was found: "they have no moving body in common". Usually empty.
  std::string why_void;

  bool equal() const { return !first; }
};

template <class Archive>
void transfer(Archive& archive, Difference& d) {
  archive(d.frame, d.body, d.field, d.expected, d.actual);
}

struct CompareOptions {
  std::optional<Tolerance> tolerance;  // With none, bit for bit.
  bool partial = false;                // Frames and bodies that only one side has don't count.
  // Another program's table has poses only, perhaps not every field, and need not list static bodies.
  bool poses_only = false;
  bool tells_zeros_apart = false;  // With `poses_only`, whether -0 differs from 0.
  unsigned fields = ~0U;           // A set of BodyState::Field.
};

// As `diff --tolerance` takes them: "position=0.01".
Strings settings_of(const Tolerance& tolerance);

// Bodies, probes and events are matched by name.
Comparison compare(FrameSource& expected, FrameSource& actual, const CompareOptions& options);

}  // namespace restep
