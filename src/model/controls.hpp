// The keys and mouse buttons that a game's inputs can stand for.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

namespace restep {

struct KeyName {
  std::string_view name;  // X11's.
  std::uint16_t keysym;
};

// The keys of a US keyboard, each by what it gives without Shift.
// clang-format off
constexpr KeyName key_names[] = {
  {"Shift_L", 0xffe1}, {"Shift_R", 0xffe2}, {"Control_L", 0xffe3}, {"Control_R", 0xffe4}, {"Alt_L", 0xffe9},
  {"Alt_R", 0xffea}, {"Super_L", 0xffeb}, {"Super_R", 0xffec},
  {"Left", 0xff51}, {"Up", 0xff52}, {"Right", 0xff53}, {"Down", 0xff54}, {"Space", ' '}, {"Return", 0xff0d},
  {"Escape", 0xff1b}, {"Tab", 0xff09}, {"BackSpace", 0xff08}, {"Delete", 0xffff}, {"Insert", 0xff63}, {"Home", 0xff50},
  {"End", 0xff57}, {"Page_Up", 0xff55}, {"Page_Down", 0xff56}, {"Pause", 0xff13}, {"Caps_Lock", 0xffe5},
  {"a", 'a'}, {"b", 'b'}, {"c", 'c'}, {"d", 'd'}, {"e", 'e'}, {"f", 'f'}, {"g", 'g'}, {"h", 'h'}, {"i", 'i'},
  {"j", 'j'}, {"k", 'k'}, {"l", 'l'}, {"m", 'm'}, {"n", 'n'}, {"o", 'o'}, {"p", 'p'}, {"q", 'q'}, {"r", 'r'},
  {"s", 's'}, {"t", 't'}, {"u", 'u'}, {"v", 'v'}, {"w", 'w'}, {"x", 'x'}, {"y", 'y'}, {"z", 'z'},
  {"0", '0'}, {"1", '1'}, {"2", '2'}, {"3", '3'}, {"4", '4'}, {"5", '5'}, {"6", '6'}, {"7", '7'}, {"8", '8'}, {"9", '9'},
  {"minus", '-'}, {"equal", '='}, {"bracketleft", '['}, {"bracketright", ']'}, {"backslash", '\\'}, {"semicolon", ';'},
  {"apostrophe", '\''}, {"grave", '`'}, {"comma", ','}, {"period", '.'}, {"slash", '/'},
  {"F1", 0xffbe}, {"F2", 0xffbf}, {"F3", 0xffc0}, {"F4", 0xffc1}, {"F5", 0xffc2}, {"F6", 0xffc3}, {"F7", 0xffc4},
  {"F8", 0xffc5}, {"F9", 0xffc6}, {"F10", 0xffc7}, {"F11", 0xffc8}, {"F12", 0xffc9},
  {"KP_Home", 0xff95}, {"KP_Left", 0xff96}, {"KP_Up", 0xff97}, {"KP_Right", 0xff98}, {"KP_Down", 0xff99},
  {"KP_Page_Up", 0xff9a}, {"KP_Page_Down", 0xff9b}, {"KP_End", 0xff9c}, {"KP_Begin", 0xff9d}, {"KP_Insert", 0xff9e},
  {"KP_Delete", 0xff9f}, {"KP_Enter", 0xff8d}, {"KP_Multiply", 0xffaa}, {"KP_Add", 0xffab}, {"KP_Subtract", 0xffad},
  {"KP_Divide", 0xffaf},
};
// clang-format on
constexpr std::size_t key_count = std::size(key_names);

// In the order of X11's buttons 1 to 5.
constexpr std::array<std::string_view, 5> button_names{"left", "middle", "right", "wheel_up", "wheel_down"};

inline std::optional<std::size_t> find_button(std::string_view name) {
  for (std::size_t i = 0; i < button_names.size(); ++i) {
    if (button_names[i] == name) return i;
  }
  return std::nullopt;
}

// The state of a player's keyboard and mouse.
struct Controls {
  std::bitset<key_count> keys;
  std::bitset<button_names.size()> buttons;
  std::int16_t x = 0;  // In the window's pixels.
  std::int16_t y = 0;

  bool operator==(const Controls&) const = default;
};

}  // namespace restep
