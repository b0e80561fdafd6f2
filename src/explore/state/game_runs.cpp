#include "explore/state/game_runs.hpp"

#include <unistd.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "program/paused_game.hpp"

namespace restep {

namespace {

constexpr std::size_t most_paused_games = 32;
constexpr std::size_t most_stream_bytes = std::size_t{64} << 20;  // Of all but the latest of them.
// They pause at multiples of this, so that runs that start near each other share one.
constexpr FrameNumber pause_spacing = 32;
// A fork costs about as much as this many of a small game's steps, so a shorter way is replayed.
constexpr FrameNumber least_steps_saved = 96;

std::span<const InputRow> rows_up_to(const InputLog& log, FrameNumber frame) {
  return {log.begin(), std::ranges::upper_bound(log, frame, {}, &InputRow::frame)};
}

bool lies_on(const PausedGame& game, const InputLog& log) {
  return std::ranges::equal(game.log(), rows_up_to(log, game.frame()), [](const InputRow& a, const InputRow& b) {
    return a.frame == b.frame && a.values == b.values;
  });
}

}  // namespace

GameRuns::GameRuns(ScenePtr scene, FrameNumber last_frame) : scene_(std::move(scene)), last_frame_(last_frame) {}
GameRuns::~GameRuns() = default;

void GameRuns::stop_forking(std::string reason) {
  obstacle_ = std::move(reason);
  later_.clear();
  first_.reset();
}

void GameRuns::start_first() {
  // A worker has copies of its parent's, which it must neither use nor end.
  std::ignore = first_.release();
  for (std::unique_ptr<PausedGame>& game : later_) std::ignore = game.release();
  later_.clear();
  first_ = std::make_unique<PausedGame>(*scene_, LaunchOptions{.frames = last_frame_, .is_quiet = true});
  owner_ = getpid();
  if (!first_->obstacle().empty()) stop_forking(first_->obstacle());
}

PausedGame& GameRuns::nearest_to(const InputLog& log, FrameNumber frame) {
  auto best = later_.end();
  for (auto game = later_.begin(); game != later_.end(); ++game) {
    const bool is_nearer = best == later_.end() || (*game)->frame() > (*best)->frame();
    if (is_nearer && (*game)->frame() <= frame && lies_on(**game, log)) best = game;
  }
  if (best == later_.end()) return *first_;
  std::rotate(best, best + 1, later_.end());
  return *later_.back();
}

void GameRuns::drop_least_used() {
  std::size_t bytes = 0;
  auto kept = later_.end() - 1;
  while (kept != later_.begin() && static_cast<std::size_t>(later_.end() - kept) < most_paused_games) {
    bytes += kept[-1]->stream().size();
    if (bytes > most_stream_bytes) break;
    --kept;
  }
  later_.erase(later_.begin(), kept);
}

PausedGame* GameRuns::paused_game(const Steering& steering) {
  if (obstacle_.empty() && owner_ != getpid()) start_first();
  if (!obstacle_.empty()) return nullptr;
  // Before the settled frame, since the game may take no step after that one.
  const FrameNumber frame = std::max<FrameNumber>(steering.settled - 1, 0) / pause_spacing * pause_spacing;
  PausedGame& nearest = nearest_to(steering.log, frame);
  if (frame - nearest.frame() < least_steps_saved) return &nearest;
  const std::span<const InputRow> rows = rows_up_to(steering.log, frame);
  auto game = std::make_unique<PausedGame>(
      *scene_, nearest, Steering{.log = {rows.begin(), rows.end()}, .varied = steering.varied, .settled = frame});
  if (!game->obstacle().empty()) return &nearest;
  later_.push_back(std::move(game));
  drop_least_used();
  return later_.back().get();
}

}  // namespace restep
