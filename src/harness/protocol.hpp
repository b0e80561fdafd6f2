// The harness is a library that restep preloads into a game. It gives the game a virtual clock, seeded entropy, and the
// keys of a log. It knows nothing of Box2D or of scenes: whenever the game wants input, the harness asks restep, and
// waits for the answer. This file is what the two say to each other, one struct in each packet.
#pragma once

#include <array>
#include <cstdint>

#include "model/controls.hpp"

namespace restep_harness {

using Microseconds = std::int64_t;
constexpr Microseconds one_second = 1'000'000;

// Goldens store this. Raise it with any change to what a game sees of time or entropy, or to when it gets its input.
constexpr std::uint32_t clock_version = 1;

// Holds "SOCKET SEED PICTURE DATE_SHIFT LIVE PAUSES". See HarnessSettings.
constexpr const char* harness_variable = "RESTEP_HARNESS";

using SocketName = std::array<char, 32>;  // In the abstract namespace.

struct GameMessage {
  enum class Kind : std::uint8_t {
    // These wait for a GameAnswer.
    display,  // The game opens a display. The answer's `value` is the number of the one to use. A live player's
    // own is used instead, and `controls` has its size.
    controls,  // The game reads the keys or the mouse. With a live player, `controls` is what that player holds.
    input,     // restep_input(text, value)
    reload,    // restep_reload_due()
    tick,      // Virtual time has passed, and the game has asked nothing.
    // So do these, from a game that has paused before a step. See forks.cpp.
    paused,  // An answer with sockets makes a copy, and any other ends the game. `value` is the last copy's wait
             // status.
    forked,  // The answer keeps that copy, or ends it after `value` seconds if it doesn't end by itself.
    cannot_fork,
    // These don't.
    step,   // A step begins.
    probe,  // restep_probe(text, value)
    wrote,  // The game opened the file `text` for writing.
  };

  Kind kind = Kind::tick;
  Microseconds time = 0;   // On the virtual clock, from the game's start.
  std::int64_t steps = 0;  // That have begun. A question counts only those that have ended.
  std::int64_t pictures = 0;
  double value = 0;
  restep::Controls controls;
  std::array<char, 256> text{};
};

struct GameAnswer {
  double value = 0;
  restep::Controls controls;
  bool has_more = false;  // Another row of the log is due as well, so ask again.
  // The answer holds until one of these, so the game needn't ask.
  Microseconds next_time = 0;
  std::int64_t next_step = 0;
  // For a copy.
  SocketName harness_socket{};
  SocketName tap_socket{};
  std::int64_t pause_after = -1;  // It pauses in its turn after this many steps. Negative is never.
  bool keeps_copy = false;
};

}  // namespace restep_harness
