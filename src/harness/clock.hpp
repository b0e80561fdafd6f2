// The virtual clock. It stands still while the game computes, so what the game reads from it depends on nothing but
// what the game has done. These things move it:
//
//   a picture       to one picture's length after the last, as a display's vsync would
//   a sleep         by its length, as does any wait that times out
//   a busy wait     by a little, once the game has read the clock or the keys many times in a row
//   a step          by its length, in a program that has no window and never waits
//
// Only the main thread has it. Drivers and audio threads keep the real clock.
#pragma once

#include "harness/protocol.hpp"

namespace restep_harness {

void count_picture();
void count_poll();
void begin_step();
void end_step(double seconds);
// Passes the time of one picture, for a game that waits for an event.
void wait_for_picture();

// From the making of a window until its first picture, a library waits for the window manager, as often as that takes.
// So the clock stands still, and no input is given.
void begin_window_set_up(int display_socket);
bool is_setting_up_window();

// While one exists, its thread sees the real clock.
class RealClockScope {
 public:
  RealClockScope();
  RealClockScope(const RealClockScope&) = delete;
  RealClockScope& operator=(const RealClockScope&) = delete;
  ~RealClockScope();
};

}  // namespace restep_harness
