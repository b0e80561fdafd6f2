// What restep.h and the tap call. They find these functions by name.
#include "harness/clock.hpp"
#include "harness/hooks.hpp"
#include "harness/link.hpp"

namespace restep_harness {

HOOK(double, restep_harness_input, const char* name, double live) {
  if (!settings().is_virtual()) return live;
  count_poll();
  return ask(message_of(GameMessage::Kind::input, name, live)).value;
}

HOOK(void, restep_harness_probe, const char* name, double value) {
  tell(message_of(GameMessage::Kind::probe, name, value));
}

HOOK(int, restep_harness_reload_due, void) { return ask(message_of(GameMessage::Kind::reload)).value != 0 ? 1 : 0; }

// The tap calls this before and after each step that it records.
HOOK(void, restep_harness_step, int is_before, float seconds) {
  if (is_before == 0) return end_step(seconds);
  ++progress.steps;
  if (progress.asked_at < 0) progress.asked_at = progress.time.load();
  if (settings().is_virtual()) tell(message_of(GameMessage::Kind::step));
  begin_step();
}

}  // namespace restep_harness
