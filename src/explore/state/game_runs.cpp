#include "explore/state/game_runs.hpp"

#include <unistd.h>

#include <tuple>
#include <utility>

namespace restep {

void GameRuns::stop_forking(std::string reason) {
  obstacle_ = std::move(reason);
  paused_.reset();
}

PausedGame* GameRuns::paused_game() {
  // A worker has a copy of its parent's, which it must neither use nor end.
  if (owner_ != getpid()) std::ignore = paused_.release();
  owner_ = getpid();
  if (!paused_ && obstacle_.empty()) {
    paused_ = std::make_unique<PausedGame>(*scene_, LaunchOptions{.frames = last_frame_, .is_quiet = true});
    if (!paused_->obstacle().empty()) stop_forking(paused_->obstacle());
  }
  return paused_.get();
}

}  // namespace restep
