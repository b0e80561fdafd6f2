#include "process/interrupts.hpp"

#include <sys/prctl.h>

#include <array>
#include <csignal>

namespace restep {

namespace {

volatile std::sig_atomic_t interrupted_by = 0;
constexpr std::array interrupt_signals{SIGINT, SIGTERM, SIGHUP};
int deferrals = 0;

}  // namespace

void stop_deferring_interrupts() {
  deferrals = 0;
  for (const int number : interrupt_signals) {
    if (std::signal(number, SIG_DFL) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

DeferredInterrupts::DeferredInterrupts() {
  if (deferrals++ > 0) return;
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // So that no grandchild is left behind as a zombie.
  for (const int number : interrupt_signals) {
    if (std::signal(number, [](int received) { interrupted_by = received; }) == SIG_IGN && number == SIGHUP)
      std::signal(number, SIG_IGN);
  }
}

DeferredInterrupts::~DeferredInterrupts() {
  if (--deferrals > 0) return;
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  stop_deferring_interrupts();
  if (interrupted_by != 0) std::raise(interrupted_by);
}

InterruptSetAside::InterruptSetAside() : signal_(interrupted_by) {
  if (signal_ != 0) interrupted_by = 0;
}

InterruptSetAside::~InterruptSetAside() {
  if (signal_ != 0) interrupted_by = signal_;
}

bool was_interrupted() { return interrupted_by != 0; }

void forget_ctrl_c() {
  if (interrupted_by == SIGINT) interrupted_by = 0;
}

}  // namespace restep
