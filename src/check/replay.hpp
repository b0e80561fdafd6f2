#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scene/spec/scene.hpp"
#include "scene/spec/source.hpp"

namespace restep {

// A second run of a scene, in newly started processes whose heaps are laid out differently.
struct Replay {
  SceneSources sources;
  std::string hashes;  // The first run's HashLog.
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

std::optional<Divergence> replay(const Replay& replay);
// Does it again, and writes the frames around `frame` as a trace to an open file.
void record_replay(const Replay& replay, FrameNumber frame, int descriptor);

// What the new process does. It returns what it must print.
constexpr const char* replay_command = "replay-for-test";
std::string serve_replay(const std::string& job_path, const LevelReader& read_level);

}  // namespace restep
