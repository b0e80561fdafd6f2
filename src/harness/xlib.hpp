// The little of X11 that the harness uses. It is declared here so that building restep needs no window library.
#pragma once

#include <cstdint>

#include "harness/hooks.hpp"

#define XLIB(name, ...) LIBRARY_FUNCTION("libX11.so.6", name, __VA_ARGS__)
#define REAL_XLIB(name) REAL_IN("libX11.so.6", name)

namespace restep_harness {

struct Display;
using XId = unsigned long;

// A key, button, pointer or focus event, as the X protocol sends it.
struct WireEvent {
  enum Type : std::uint8_t {
    key_press = 2,
    key_release,
    button_press,
    button_release,
    motion,
    enter,
    leave,
    focus_in,
    focus_out,
    keymap,
  };
  Type type;
  std::uint8_t detail;  // The key's code, or the button's number.
  std::uint16_t sequence;
  std::uint32_t time;  // A focus event has its window here.
  std::uint32_t root, window, child;
  std::int16_t root_x, root_y, x, y;
  std::uint16_t state;  // The modifier keys and buttons that were held before it.
  std::uint8_t same_screen, unused;
};
static_assert(sizeof(WireEvent) == 32);

// The window that the game showed last, or 0.
XId game_window();

// Forked copies can't share a connection to the display, since its server counts the requests. So the game calls the
// first, which returns that count, and each copy passes it to the second.
unsigned long settle_display();
void reconnect_display(unsigned long requests);

}  // namespace restep_harness
