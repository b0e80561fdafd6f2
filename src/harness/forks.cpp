// For a search, the game pauses just before its first step, and forks a copy of itself for each run. So no run but the
// first pays for the game's start.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "harness/clock.hpp"
#include "harness/link.hpp"
#include "harness/xlib.hpp"

namespace restep_harness {
namespace {

// Its wait status, or 0 if it had to be killed.
int end_copy(pid_t copy, double grace) {
  constexpr useconds_t nap = 100;
  int status = 0;
  for (double waited = 0; waited < grace; waited += nap / 1e6) {
    if (waitpid(copy, &status, WNOHANG) != 0) return status;
    usleep(nap);
  }
  kill(copy, SIGKILL);
  waitpid(copy, nullptr, 0);
  return 0;
}

}  // namespace

// The tap calls this before it connects. In a copy it returns the name of the tap's own socket, and otherwise null.
HOOK(const char*, restep_harness_pause, void) {
  if (settings().pauses == 0) return nullptr;
  const RealClockScope real_clock;
  // `fork` copies only the thread that calls it.
  if (gettid() != getpid()) ask(message_of(GameMessage::Kind::cannot_fork));
  const unsigned long requests = settle_display();
  static GameAnswer order;
  for (int status = 0;;) {
    order = ask(message_of(GameMessage::Kind::paused, "", status));
    const pid_t copy = fork();
    if (copy == 0) break;
    status = copy < 0 ? W_EXITCODE(1, 0) : end_copy(copy, ask(message_of(GameMessage::Kind::forked)).value);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  talk_to(order.harness_socket);
  reconnect_display(requests);
  return order.tap_socket.data();
}

}  // namespace restep_harness
