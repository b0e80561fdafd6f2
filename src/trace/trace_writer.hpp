#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

#include "base/io/block_file.hpp"
#include "trace/pose_codec.hpp"
#include "trace/stream.hpp"

namespace restep {

// What a trace keeps besides each frame's hash.
struct Thinning {
  FrameNumber every = 1;  // Poses, counted from `from`.
  FrameNumber from = 0;
  FrameNumber to = std::numeric_limits<FrameNumber>::max();
  bool keep_last = false;
  FrameNumber events_to = std::numeric_limits<FrameNumber>::max();
  Strings bodies;  // A selector; empty keeps all. Static bodies are always kept, for pictures.
};

class TraceWriter : public FrameSink {
 public:
  TraceWriter(RunInfo info, ByteSink sink, Thinning thinning = {}, int compression_level = 1);
  void add(const Frame& frame, const EntityTable& entities) override;
  void finish(const RunEnd& end) override;

 private:
  void carry_ground_notes(const Frame& frame, std::vector<Note>& remarks);
  void add_poses(const Frame& frame, const EntityTable& entities);
  void flush();

  BlockWriter blocks_;
  Thinning thinning_;
  FrameNumber last_frame_;
  std::uint32_t frames_ = 0;
  std::map<Id, Note> ground_notes_;  // Each character's latest, from before `thinning_.from`.
  // Like goes with like, which compresses better.
  Writer hashes_;
  Writer notes_;
  Writer poses_;
  PoseCodec codec_;
};

}  // namespace restep
