#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "process/fork_server.hpp"
#include "scene/spec/scene.hpp"
#include "scene/spec/source.hpp"

namespace restep {

// A second run of a scene, in new processes whose heaps are laid out differently.
struct Replay {
  SceneSources sources;
  FrameNumber last_frame = 0;
  // Whether the state goes through snapshot bytes into a fresh world at the frames of RestorePicker, and half way into
  // a new process.
  bool restores = false;
};

struct ReplayResult {
  FrameNumber frame = 0;  // The last that it reached, or the one that it broke in.
  std::string error;      // Why it broke, as when a restore fails.
  std::vector<FrameNumber> restores;
};

template <class Archive>
void transfer(Archive& archive, ReplayResult& r) {
  archive(r.frame, r.error, r.restores);
}

// Picks the frames at which a restore is most likely to go wrong, as a run goes: the first event of each type, a frame
// with twice the events of any before, and each eighth of the run.
class RestorePicker {
 public:
  explicit RestorePicker(FrameNumber last_frame) : last_frame_(last_frame) {}
  bool wants(FrameNumber frame, const std::vector<Event>& events);

 private:
  FrameNumber last_frame_;
  unsigned types_ = 0;
  std::size_t most_events_ = 0;
};

struct ReplaySegment;

// Makes second runs. Create it before forking the scenes' jobs, which then share it.
class Replayer {
 public:
  Replayer();

  // Writes a HashLog to an open file.
  ReplayResult replay(const Replay& replay, int hashes) const;
  // Does it again, and writes the frames around `frame` as a trace to an open file.
  void record_replay(const Replay& replay, FrameNumber frame, int trace) const;

 private:
  ReplayResult run_segments(ReplaySegment segment) const;

  // Two, so that no address means the same before and after the snapshot.
  ForkServer from_start_;
  ForkServer from_snapshot_;
};

// What each of those does.
constexpr const char* replay_command = "replay-for-test";
void serve_replays(const LevelReader& read_level);

}  // namespace restep
