// Keys and the mouse, for every library that gets them from Xlib: SDL, SFML, GLFW and others.
//
// No real input event ever reaches the game. When it looks for input, the harness asks restep for the controls, and
// queues the events that lead to them. A live player's events go to restep first, and come back in the same way, so
// the game can't tell a replay from the play that was logged.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "harness/clock.hpp"
#include "harness/link.hpp"
#include "harness/xlib.hpp"

namespace restep_harness {
namespace {

using restep::Controls;
using restep::key_count;
using restep::key_names;

Display* game_display = nullptr;
XId shown_window = 0;
XId focused_window = 0;
Controls given;   // What the game has been told.
Controls player;  // What a live player holds.
Microseconds given_at_time = -1;
std::int64_t given_at_step = -1;
GameAnswer latest_answer;

// A ring of the live player's events. Xlib adds to it, on whichever thread reads the display.
std::array<WireEvent, 4096> real_events;
std::atomic<std::size_t> events_added = 0;
std::atomic<std::size_t> events_taken = 0;
thread_local bool is_queueing = false;

// Xlib calls this to unpack each input event, and drops the event if it returns 0.
int filter_event(Display* display, void* event, WireEvent* wire) {
  if (is_queueing) return XLIB(_XWireToEvent, int(Display*, void*, WireEvent*))(display, event, wire);
  if (settings().is_live != 0 && events_added - events_taken < real_events.size()) {
    WireEvent& kept = real_events[events_added % real_events.size()];
    kept = *wire;
    kept.type = static_cast<WireEvent::Type>(wire->type & 0x7fU);  // Without the flag for "another client sent it".
    ++events_added;
  }
  return 0;
}

std::uint8_t code_of(std::size_t key) {
  return XLIB(XKeysymToKeycode, std::uint8_t(Display*, XId))(game_display, key_names[key].keysym);
}

// `key_count` for a key that a log can't hold.
std::size_t key_of(std::uint8_t code) {
  const XId keysym = XLIB(XkbKeycodeToKeysym, XId(Display*, std::uint8_t, int, int))(game_display, code, 0, 0);
  return static_cast<std::size_t>(std::ranges::find(key_names, keysym, &restep::KeyName::keysym) - key_names);
}

Controls after_event(Controls controls, const WireEvent& event) {
  if (event.type == WireEvent::key_press || event.type == WireEvent::key_release) {
    const std::size_t key = key_of(event.detail);
    if (key < key_count) controls.keys[key] = event.type == WireEvent::key_press;
  } else if (event.type == WireEvent::focus_out) {
    controls.keys.reset();
  } else if (event.type <= WireEvent::enter) {
    controls.x = event.x;
    controls.y = event.y;
    const std::size_t button = event.detail - std::size_t{1};
    if (event.type <= WireEvent::button_release && button < controls.buttons.size())
      controls.buttons[button] = event.type == WireEvent::button_press;
  }
  return controls;
}

// Takes as many of the player's events as one row of a log can hold. The release of a quick tap waits for the next
// row, and so does a move after a click.
void read_player() {
  constexpr int after_reading = 1;
  XLIB(XEventsQueued, int(Display*, int))(game_display, after_reading);
  const Controls before = player;
  for (; events_taken < events_added; ++events_taken) {
    const Controls next = after_event(player, real_events[events_taken % real_events.size()]);
    const bool undoes_key = ((next.keys ^ player.keys) & (player.keys ^ before.keys)).any();
    if (undoes_key || (player.buttons != before.buttons && next != player)) return;
    player = next;
  }
}

std::uint16_t state_mask() {
  // Shift, Control, Alt and Super, which are the first keys in pairs.
  constexpr std::array<unsigned long, 4> modifiers{1, 4, 8, 64};
  unsigned long mask = given.buttons.to_ulong() << 8U;
  for (std::size_t key = 0; key < 2 * modifiers.size(); ++key) mask |= given.keys[key] ? modifiers[key / 2] : 0;
  return static_cast<std::uint16_t>(mask);
}

void queue(WireEvent event) {
  event.sequence = static_cast<std::uint16_t>(XLIB(XLastKnownRequestProcessed, XId(Display*))(game_display));
  XLIB(XLockDisplay, void(Display*))(game_display);
  is_queueing = true;
  XLIB(_XEnq, void(Display*, WireEvent*))(game_display, &event);
  is_queueing = false;
  XLIB(XUnlockDisplay, void(Display*))(game_display);
}

void queue_input(WireEvent::Type type, std::size_t detail) {
  // Libraries take a release and a press within 20 ms for the keyboard's auto-repeat.
  static std::uint32_t time = 0;
  const auto now = static_cast<std::uint32_t>(progress.time / 1000);
  time = std::max(now, time + (type == WireEvent::key_press ? 20 : 0));
  queue({.type = type,
         .detail = static_cast<std::uint8_t>(detail),
         .time = time,
         .root = static_cast<std::uint32_t>(XLIB(XDefaultRootWindow, XId(Display*))(game_display)),
         .window = static_cast<std::uint32_t>(shown_window),
         .root_x = given.x,
         .root_y = given.y,
         .x = given.x,
         .y = given.y,
         .state = state_mask(),
         .same_screen = type != WireEvent::enter});
}

void give(const Controls& controls) {
  if (controls.x != given.x || controls.y != given.y) {
    given.x = controls.x;
    given.y = controls.y;
    queue_input(WireEvent::motion, 0);
  }
  for (std::size_t key = 0; key < key_count; ++key) {
    if (controls.keys[key] == given.keys[key]) continue;
    queue_input(controls.keys[key] ? WireEvent::key_press : WireEvent::key_release, code_of(key));
    given.keys.flip(key);
  }
  for (std::size_t button = 0; button < given.buttons.size(); ++button) {
    if (controls.buttons[button] == given.buttons[button]) continue;
    queue_input(controls.buttons[button] ? WireEvent::button_press : WireEvent::button_release, button + 1);
    given.buttons.flip(button);
  }
}

// The game's window always has the focus and the pointer.
void give_focus() {
  focused_window = shown_window;
  XLIB(XSync, int(Display*, int))(game_display, 0);
  constexpr std::uint8_t nonlinear = 3;
  queue({.type = WireEvent::focus_in, .detail = nonlinear, .time = static_cast<std::uint32_t>(shown_window)});
  queue_input(WireEvent::enter, nonlinear);
}

// The game is about to look at its input.
void update_input(Display* display) {
  if (display != game_display || shown_window == 0) return;
  count_poll();
  if (is_setting_up_window() || (given_at_time == progress.time && given_at_step == progress.steps)) return;
  const RealClockScope real_clock;
  const bool time_has_passed = given_at_time != progress.time;
  given_at_time = progress.time;
  given_at_step = progress.steps;
  if (focused_window != shown_window) give_focus();
  if (settings().is_live != 0 && time_has_passed) read_player();
  if (still_holds(latest_answer)) return;
  GameMessage question = message_of(GameMessage::Kind::controls);
  question.controls = player;
  do {
    latest_answer = ask(question);
    give(latest_answer.controls);
  } while (latest_answer.has_more);
}

void begin_set_up(Display* display) { begin_window_set_up(XLIB(XConnectionNumber, int(Display*))(display)); }

void show(Display* display, XId window) {
  if (window == shown_window) return;
  game_display = display;
  shown_window = window;
  begin_set_up(display);
}

}  // namespace

XId game_window() { return shown_window; }

unsigned long settle_display() {
  if (shown_window == 0) return 0;
  XLIB(XSync, int(Display*, int))(game_display, 0);
  return XLIB(XLastKnownRequestProcessed, XId(Display*))(game_display);
}

// A new connection with as many requests behind it takes the old one's place. It can use the game's windows, but can't
// make new ones.
void reconnect_display(unsigned long requests) {
  if (shown_window == 0) return;
  Display* other = XLIB(XOpenDisplay, Display * (const char*))(nullptr);
  if (other == nullptr) _exit(1);
  const auto next_request = XLIB(XNextRequest, XId(Display*));
  while (static_cast<std::uint16_t>(next_request(other) - requests) != 0) XLIB(XNoOp, int(Display*))(other);
  XLIB(XSync, int(Display*, int))(other, 0);
  const auto socket_of = XLIB(XConnectionNumber, int(Display*));
  dup2(socket_of(other), socket_of(game_display));
  close(socket_of(other));
  XLIB(XSetErrorHandler, void*(int(Display*, void*)))([](Display*, void*) { return 0; });
}

HOOK(Display*, XOpenDisplay, const char* name) {
  const RealClockScope real_clock;
  std::array<char, 16> own{};
  if (settings().is_live == 0) {
    static const double number = ask(message_of(GameMessage::Kind::display)).value;
    std::snprintf(own.data(), own.size(), ":%d", static_cast<int>(number));
    setenv("DISPLAY", own.data(), 1);
    name = own.data();
  }
  Display* display = REAL_XLIB(XOpenDisplay)(name);
  if (display == nullptr) return nullptr;
  if (settings().is_live != 0) {
    GameMessage screen = message_of(GameMessage::Kind::display);
    screen.controls.x = static_cast<std::int16_t>(XLIB(XDisplayWidth, int(Display*, int))(display, 0));
    screen.controls.y = static_cast<std::int16_t>(XLIB(XDisplayHeight, int(Display*, int))(display, 0));
    ask(screen);
  }
  for (int type = WireEvent::key_press; type <= WireEvent::keymap; ++type)
    XLIB(XESetWireToEvent, void*(Display*, int, decltype(&filter_event)))(display, type, filter_event);
  // A held key then repeats its press alone, which changes nothing.
  XLIB(XkbSetDetectableAutoRepeat, int(Display*, int, int*))(display, 1, nullptr);
  if (shown_window == 0) begin_set_up(display);
  return display;
}

HOOK(int, XCloseDisplay, Display* display) {
  if (display == game_display) shown_window = focused_window = 0;
  return REAL_XLIB(XCloseDisplay)(display);
}

HOOK(int, XMapWindow, Display* display, XId window) {
  show(display, window);
  return REAL_XLIB(XMapWindow)(display, window);
}

HOOK(int, XMapRaised, Display* display, XId window) {
  show(display, window);
  return REAL_XLIB(XMapRaised)(display, window);
}

HOOK(int, XDestroyWindow, Display* display, XId window) {
  if (window == shown_window) {
    shown_window = focused_window = 0;
    begin_set_up(display);
  }
  return REAL_XLIB(XDestroyWindow)(display, window);
}

// Without XInput, libraries fall back on the core events above.
HOOK(int, XQueryExtension, Display* display, const char* name, int* opcode, int* event, int* error) {
  if (std::strcmp(name, "XInputExtension") == 0) return 0;
  return REAL_XLIB(XQueryExtension)(display, name, opcode, event, error);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` brings its own.
#define POLL(name, parameters, arguments) \
  HOOK(int, name, UNPACK parameters) {    \
    update_input(display);                \
    return REAL_XLIB(name) arguments;     \
  }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format off
POLL(XPending, (Display* display), (display))
POLL(XEventsQueued, (Display* display, int mode), (display, mode))
POLL(XCheckIfEvent, (Display* display, void* event, void* test, void* data), (display, event, test, data))
POLL(XCheckMaskEvent, (Display* display, long mask, void* event), (display, mask, event))
POLL(XCheckTypedEvent, (Display* display, int type, void* event), (display, type, event))
POLL(XCheckWindowEvent, (Display* display, XId window, long mask, void* event), (display, window, mask, event))
POLL(XCheckTypedWindowEvent, (Display* display, XId window, int type, void* event), (display, window, type, event))
// clang-format on

// It waits for an event.
HOOK(int, XNextEvent, Display* display, void* event) {
  while (display == game_display && shown_window != 0 && XLIB(XQLength, int(Display*))(display) == 0 &&
         !is_setting_up_window() && hook_XPending(display) == 0)
    wait_for_picture();
  return REAL_XLIB(XNextEvent)(display, event);
}

HOOK(int, XQueryKeymap, Display* display, std::uint8_t* bits) {
  update_input(display);
  std::memset(bits, 0, 32);
  for (std::size_t key = 0; key < key_count && shown_window != 0; ++key) {
    if (given.keys[key]) bits[code_of(key) / 8] |= static_cast<std::uint8_t>(1U << code_of(key) % 8U);
  }
  return 1;
}

HOOK(int, XQueryPointer, Display* display, XId /*window*/, XId* root, XId* child, int* root_x, int* root_y, int* x,
     int* y, unsigned* mask) {
  update_input(display);
  *root = XLIB(XDefaultRootWindow, XId(Display*))(display);
  *child = 0;
  *root_x = *x = given.x;
  *root_y = *y = given.y;
  *mask = state_mask();
  return 1;
}

HOOK(int, XGetInputFocus, Display* /*display*/, XId* window, int* revert_to) {
  *window = shown_window;
  *revert_to = 0;
  return 1;
}

}  // namespace restep_harness
