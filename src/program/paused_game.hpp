#pragma once

#include <string>

#include "program/play/harness_host.hpp"
#include "program/process.hpp"

namespace restep {

// A game that waits just before its first step. Runs take turns to fork it, and so skip its start and its menus.
class PausedGame final : public ProgramCopier {
 public:
  // `options` are those of each copy.
  PausedGame(const Scene& scene, LaunchOptions options);

  // Why there can be no copies. Usually empty.
  const std::string& obstacle() const { return obstacle_; }
  const HarnessHost& harness() const { return harness_; }

  void start_copy(const std::string& harness_socket, const std::string& tap_socket) override;
  int end_copy(double grace) override;

 private:
  // Null if the game has ended, or has stopped before that.
  const GameMessage* wait_for_pause();

  Steering own_log_;
  HarnessHost harness_;
  ProgramProcess process_;
  std::string obstacle_;
};

}  // namespace restep
