#include "program/paused_game.hpp"

#include <sys/wait.h>

#include <chrono>

#include "process/interrupts.hpp"

namespace restep {

namespace {

LaunchOptions pausing(LaunchOptions options) {
  options.pauses = true;
  return options;
}

}  // namespace

PausedGame::PausedGame(const Scene& scene, LaunchOptions options)
    : harness_(scene, {.steering = &own_log_}),
      process_(scene, pausing(options), {.harness_name = harness_.socket_name(), .folder = harness_.folder()}) {
  const GameMessage* pause = wait_for_pause();
  if (pause == nullptr) obstacle_ = "it didn't pause before its first step";
  if (pause != nullptr && pause->kind == GameMessage::Kind::cannot_fork) obstacle_ = "it steps on a second thread";
}

const GameMessage* PausedGame::wait_for_pause() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  std::string frames;  // There are some only if its tap is too old to pause.
  while (frames.empty() && !harness_.is_idle() && !was_interrupted() && std::chrono::steady_clock::now() < deadline) {
    harness_.serve(0);
    if (harness_.pause() != nullptr) return harness_.pause();
    if (!process_.read(frames, harness_.descriptors())) break;
  }
  return nullptr;
}

void PausedGame::start_copy(const std::string& harness_socket, const std::string& tap_socket) {
  GameAnswer order;
  harness_socket.copy(order.harness_socket.data(), order.harness_socket.size() - 1);
  tap_socket.copy(order.tap_socket.data(), order.tap_socket.size() - 1);
  harness_.reply(order);
}

int PausedGame::end_copy(double grace) {
  if (wait_for_pause() != nullptr) harness_.reply({.value = grace});
  const GameMessage* pause = wait_for_pause();
  return pause != nullptr ? static_cast<int>(pause->value) : W_EXITCODE(1, 0);
}

}  // namespace restep
