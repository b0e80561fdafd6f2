// For a search, the game pauses just before its first step, and forks a copy of itself for each run. So no run but the
// first pays for the game's start. A copy may pause before a later step, and be forked in the same way.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "harness/clock.hpp"
#include "harness/link.hpp"
#include "harness/xlib.hpp"

namespace restep_harness {
namespace {

// Its wait status, or 0 if it had to be killed or is kept.
int end_copy(pid_t copy) {
  const GameAnswer order = ask(message_of(GameMessage::Kind::forked));
  if (order.keeps_copy) return 0;
  constexpr useconds_t nap = 100;
  int status = 0;
  for (double waited = 0; waited < order.value; waited += nap / 1e6) {
    if (waitpid(copy, &status, WNOHANG) != 0) return status;
    usleep(nap);
  }
  kill(copy, SIGKILL);
  waitpid(copy, nullptr, 0);
  return 0;
}

// Copies that were kept may end at any time, and must leave no zombies.
GameAnswer wait_for_order(int last_status) {
  struct sigaction ignoring{};
  struct sigaction own{};
  ignoring.sa_handler = SIG_IGN;
  sigaction(SIGCHLD, &ignoring, &own);
  while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
  const GameAnswer order = ask(message_of(GameMessage::Kind::paused, "", last_status));
  if (order.harness_socket[0] == 0) _exit(0);
  sigaction(SIGCHLD, &own, nullptr);
  return order;
}

}  // namespace

// The tap calls this before it connects, and before each step. In a new copy it returns the name of the tap's own
// socket, and otherwise null.
HOOK(const char*, restep_harness_pause, void) {
  static GameAnswer order{.pause_after = 0};
  if (settings().pauses == 0 || progress.steps != order.pause_after) return nullptr;
  const RealClockScope real_clock;
  // `fork` copies only the thread that calls it.
  if (gettid() != getpid()) ask(message_of(GameMessage::Kind::cannot_fork));
  // A paused copy may outlive the one that it came from.
  if (progress.steps > 0) prctl(PR_SET_PDEATHSIG, 0);
  const unsigned long requests = settle_display();
  for (int status = 0;;) {
    order = wait_for_order(status);
    const pid_t copy = fork();
    if (copy == 0) break;
    status = copy < 0 ? W_EXITCODE(1, 0) : end_copy(copy);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  talk_to(order.harness_socket);
  reconnect_display(requests);
  return order.tap_socket.data();
}

}  // namespace restep_harness
