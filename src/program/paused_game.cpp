#include "program/paused_game.hpp"

#include <sys/wait.h>

#include <chrono>
#include <utility>

#include "process/interrupts.hpp"
#include "program/program_run.hpp"

namespace restep {

PausedGame::PausedGame(const Scene& scene, LaunchOptions options)
    : harness_(scene, {.steering = &steering_}), folder_(harness_.folder()) {
  constexpr double longest_start = 60;
  options.pauses = true;
  process_.emplace(scene, options, LaunchChannels{.harness_name = harness_.socket_name(), .folder = folder_});
  play_to_pause(longest_start);
}

PausedGame::PausedGame(const Scene& scene, PausedGame& origin, Steering steering)
    : steering_(std::move(steering)),
      harness_(scene, {.steering = &steering_}, &origin.harness_),
      folder_(origin.folder_),
      stream_(origin.stream_) {
  ensure(origin.frame() < frame(), "a copy is to pause before its start");
  origin.copy_pauses_after_ = frame();
  process_.emplace(scene, LaunchOptions{}, LaunchChannels{.harness_name = harness_.socket_name()}, &origin);
  play_to_pause(hang_seconds);
  if (obstacle_.empty()) process_->let_go(stream_);
}

PausedGame::~PausedGame() {
  if (obstacle_.empty()) harness_.reply({});
}

void PausedGame::play_to_pause(double patience) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(patience);
  // A game that sends frames before its first pause has a harness that can't pause.
  while ((frame() > 0 || stream_.empty()) && !harness_.is_idle() && !was_interrupted() &&
         std::chrono::steady_clock::now() < deadline) {
    harness_.serve(frame());
    if (harness_.pause() != nullptr || !process_->read(stream_, harness_.descriptors())) break;
  }
  if (harness_.pause() == nullptr) {
    obstacle_ = "it didn't pause before its first step";
  } else if (harness_.pause()->kind == GameMessage::Kind::cannot_fork) {
    obstacle_ = "it steps on a second thread";
  } else if (folder_ != nullptr) {
    home_.emplace(folder_->home());
  }
}

void PausedGame::start_copy(const std::string& harness_socket, const std::string& tap_socket) {
  if (home_) home_->restore();
  GameAnswer order{.pause_after = copy_pauses_after_};
  copy_pauses_after_ = -1;
  harness_socket.copy(order.harness_socket.data(), order.harness_socket.size() - 1);
  tap_socket.copy(order.tap_socket.data(), order.tap_socket.size() - 1);
  harness_.reply(order);
}

int PausedGame::end_copy(double grace) {
  if (harness_.await_pause() != nullptr) harness_.reply({.value = grace});
  const GameMessage* pause = harness_.await_pause();
  return pause != nullptr ? static_cast<int>(pause->value) : W_EXITCODE(1, 0);
}

void PausedGame::keep_copy() {
  if (harness_.await_pause() != nullptr) harness_.reply({.keeps_copy = true});
  harness_.await_pause();
}

}  // namespace restep
