#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <utility>

#include "program/program_run.hpp"

namespace restep {

// How a search starts its runs of a [program]: as forks of one paused game in each process, or else afresh.
class GameRuns {
 public:
  GameRuns(ScenePtr scene, FrameNumber last_frame) : scene_(std::move(scene)), last_frame_(last_frame) {}

  // Why each run must start afresh. Empty while forks serve.
  const std::string& obstacle() const { return obstacle_; }
  void stop_forking(std::string reason);
  // Null if there can be no forks.
  PausedGame* paused_game();

 private:
  ScenePtr scene_;
  FrameNumber last_frame_;
  std::string obstacle_;
  std::unique_ptr<PausedGame> paused_;
  pid_t owner_ = 0;  // Of `paused_`.
};

}  // namespace restep
