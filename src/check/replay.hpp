#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/io/fork_server.hpp"
#include "scene/spec/scene.hpp"
#include "scene/spec/source.hpp"

namespace restep {

// A second run of a scene, in new processes whose heaps are laid out differently.
struct Replay {
  SceneSources sources;
  int hashes = -1;  // The first run's HashLog.
  // At each of these the state goes through snapshot bytes into a fresh world; at the middle one, into a new process.
  std::vector<FrameNumber> restores;
};

// Where a second run left the first.
struct Divergence {
  FrameNumber frame = 0;
  std::string error;  // Why it couldn't get to that frame, as when a restore fails. Empty if it only has another hash.
};

template <class Archive>
void transfer(Archive& archive, Divergence& d) {
  archive(d.frame, d.error);
}

// Chooses restores as a run goes: at the first event of each type, when the events in a frame double, and at each
// eighth of the run.
class EarlyRestores {
 public:
  explicit EarlyRestores(FrameNumber last_frame) : last_frame_(last_frame) {}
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

  std::optional<Divergence> replay(const Replay& replay) const;
  // A second run that needn't wait for the first. It restores as EarlyRestores says, moves to a new process half way,
  // and returns its digest. Nothing if it broke.
  std::optional<std::uint64_t> replay_ahead(const Scene& scene) const;
  // Does it again, and writes the frames around `frame` as a trace to an open file.
  void record_replay(const Replay& replay, FrameNumber frame, int descriptor) const;

 private:
  std::optional<Divergence> run_segments(ReplaySegment segment) const;

  // Two, so that no address means the same before and after the snapshot.
  ForkServer from_start_;
  ForkServer from_snapshot_;
};

// What each of those does.
constexpr const char* replay_command = "replay-for-test";
void serve_replays(const LevelReader& read_level);

}  // namespace restep
