#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "program/play/harness_host.hpp"
#include "program/play/saved_home.hpp"
#include "program/process.hpp"

namespace restep {

// A game that waits just before a step. Runs take turns to fork it. Each first reads what the game's tap had sent, so
// it has all the frames of a fresh run, and the game needn't compute them again.
class PausedGame final : public ProgramCopier {
 public:
  // Starts the game, and pauses it before its first step. `options` are those of each copy.
  PausedGame(const Scene& scene, LaunchOptions options);
  // Forks `origin`, plays `steering` up to its settled frame, and pauses there. The first of its line must outlive it.
  PausedGame(const Scene& scene, PausedGame& origin, Steering steering);
  PausedGame(const PausedGame&) = delete;
  PausedGame& operator=(const PausedGame&) = delete;
  ~PausedGame() override;

  // Why there can be no copies. Usually empty.
  const std::string& obstacle() const { return obstacle_; }
  const HarnessHost& harness() const { return harness_; }
  // The inputs that led here, and the number of steps.
  const InputLog& log() const { return steering_.log; }
  FrameNumber frame() const { return steering_.settled; }
  const std::string& stream() const { return stream_; }

  void start_copy(const std::string& harness_socket, const std::string& tap_socket) override;
  int end_copy(double grace) override;
  void keep_copy() override;

 private:
  void play_to_pause(double patience);

  Steering steering_;
  HarnessHost harness_;
  const GameFolder* folder_;  // All the forks of one game share it.
  std::string stream_;
  std::optional<SavedHome> home_;
  std::string obstacle_;
  std::int64_t copy_pauses_after_ = -1;
  std::optional<ProgramProcess> process_;
};

}  // namespace restep
