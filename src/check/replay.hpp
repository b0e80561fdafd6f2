#pragma once

#include "scene/scene.hpp"
#include "scene/source.hpp"

namespace restep {

// A second run of a scene, in newly started processes whose heaps are laid out differently.
struct Replay {
  Recipe recipe;
  std::string hashes;  // The first run's HashLog.
  // At each of these the state goes through snapshot bytes into a fresh world; at the middle one, into a new process.
  std::vector<FrameNumber> restores;
};

// The first frame whose hash isn't the first run's.
std::optional<FrameNumber> replay(const Replay& replay);
// Does it again, and writes the frames around `frame` as a trace to an open file.
void record_replay(const Replay& replay, FrameNumber frame, int descriptor);

// What the new process does. It returns what it must print.
constexpr const char* replay_command = "replay-for-test";
std::string serve_replay(const std::string& job_path, const LevelReader& read_level);

}  // namespace restep
