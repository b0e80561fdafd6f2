#pragma once

namespace restep {

// While one lives, SIGINT, SIGTERM and SIGHUP are only noted, so that work can stop and keep its results. When the
// last one goes, the signal takes its course.
class DeferredInterrupts {
 public:
  DeferredInterrupts();
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts();
};

// While one lives, an interrupt that was noted before isn't seen, so that a program can be run to finish a result.
class InterruptSetAside {
 public:
  InterruptSetAside();
  InterruptSetAside(const InterruptSetAside&) = delete;
  InterruptSetAside& operator=(const InterruptSetAside&) = delete;
  ~InterruptSetAside();

 private:
  int signal_;
};

bool was_interrupted();
// For work that Ctrl-C ends as planned. Other signals still take their course.
void forget_ctrl_c();
// For a forked child, which has none of its parent's results to keep.
void stop_deferring_interrupts();

}  // namespace restep
