#pragma once

#include <cstdint>
#include <set>

#include "base/node.hpp"
#include "report/picture/recording.hpp"

namespace restep {

// How much of a run a page holds.
struct TrackDetail {
  std::uint64_t stride = 1;  // One in this many of the recorded frames, and the last.
  std::set<FrameNumber> also;
  bool rounded = false;  // To about five digits.
  std::size_t events_per_type = 0;
};

// One run as viewer/track.js reads it.
struct PackedTrack {
  Node data;  // Two deflated streams in base 64: `notes`, which is JSON Lines, and `poses`, in PoseCodec's coding.
  std::set<FrameNumber> frames;
  Strings cut_events;  // For each type that had too many: "contact_begin after frame 212".

  std::size_t size() const { return data["notes"].text.size() + data["poses"].text.size(); }
};

PackedTrack pack_track(const Recording& recording, const TrackDetail& detail);

}  // namespace restep
