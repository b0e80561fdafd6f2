#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "program/program_run.hpp"

namespace restep {

// How a search starts its runs of a [program]: as forks of paused games, or else afresh. Each process has one game that
// is paused before its first step, and a bounded cache of later ones. Which of them serves a run changes no result.
class GameRuns {
 public:
  GameRuns(ScenePtr scene, FrameNumber last_frame);
  GameRuns(const GameRuns&) = delete;
  GameRuns& operator=(const GameRuns&) = delete;
  ~GameRuns();

  // Why each run must start afresh. Empty while forks serve.
  const std::string& obstacle() const { return obstacle_; }
  void stop_forking(std::string reason);
  // One that lies on the settled part of `steering`, near its end. Null if there can be no forks. The run that was
  // forked from the last one must have ended.
  PausedGame* paused_game(const Steering& steering);

 private:
  void start_first();
  PausedGame& nearest_to(const InputLog& log, FrameNumber frame);
  void drop_least_used();

  ScenePtr scene_;
  FrameNumber last_frame_;
  std::string obstacle_;
  std::unique_ptr<PausedGame> first_;
  std::vector<std::unique_ptr<PausedGame>> later_;  // The one that was used last comes last.
  pid_t owner_ = 0;                                 // Of all those.
};

}  // namespace restep
