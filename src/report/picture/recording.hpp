#pragma once

#include <cstdint>

#include "trace/trace_reader.hpp"
#include "trace/trace_writer.hpp"

namespace restep {

// A picture must know the whole run before it can frame or thin it. This keeps a run on disk, to be played as often as
// needed.
class Recording : public FrameSink {
 public:
  explicit Recording(const RunInfo& info, const Thinning& thinning = {});
  // Frames may be missing; they play back without poses.
  void add(const Frame& frame, const EntityTable& entities) override;
  void finish(const RunEnd& end) override;

  // All of a fresh source, and the end. A run that breaks is kept up to there.
  void take(FrameSource& source);

  // Once finished.
  TraceReader play() const { return TraceReader(file_.path()); }
  // Of the frames that have poses.
  std::uint64_t frames() const { return frames_; }
  std::uint64_t poses() const { return poses_; }
  FrameNumber last_frame() const { return last_frame_; }

 private:
  ScratchFile file_;
  TraceWriter writer_;
  FrameNumber first_frame_;
  FrameNumber next_frame_;
  std::uint64_t frames_ = 0;
  std::uint64_t poses_ = 0;
  FrameNumber last_frame_ = 0;
};

}  // namespace restep
