// What restep.h and the tap call. They find these functions by name.
#include <algorithm>
#include <array>
#include <mutex>

#include "harness/clock.hpp"
#include "harness/hooks.hpp"
#include "harness/link.hpp"

namespace restep_harness {
namespace {

struct KnownInput {
  decltype(GameMessage::text) name{};
  GameAnswer answer;
};

// The latest answers. Inputs that don't fit share the last place.
std::array<KnownInput, 16> known_inputs;
Mutex known_inputs_mutex;

}  // namespace

HOOK(double, restep_harness_input, const char* name, double live) {
  if (!settings().is_virtual()) return live;
  count_poll();
  const GameMessage question = message_of(GameMessage::Kind::input, name, live);
  const std::lock_guard lock(known_inputs_mutex);
  KnownInput& known = *std::find_if(known_inputs.begin(), known_inputs.end() - 1, [&](const KnownInput& each) {
    return each.name == question.text || each.name[0] == 0;
  });
  if (known.name != question.text || !still_holds(known.answer)) known = {question.text, ask(question)};
  return known.answer.value;
}

HOOK(void, restep_harness_probe, const char* name, double value) {
  tell(message_of(GameMessage::Kind::probe, name, value));
}

HOOK(int, restep_harness_reload_due, void) { return ask(message_of(GameMessage::Kind::reload)).value != 0 ? 1 : 0; }

// The tap calls this before and after each step that it records.
HOOK(void, restep_harness_step, int is_before, float seconds) {
  if (is_before == 0) {
    end_step(seconds);
    progress.is_stepping = false;
    return;
  }
  if (progress.steps == 0) take_over();
  progress.is_stepping = true;
  ++progress.steps;
  if (progress.asked_at < 0) progress.asked_at = progress.time.load();
  if (settings().is_virtual()) tell(message_of(GameMessage::Kind::step));
  begin_step();
}

}  // namespace restep_harness
