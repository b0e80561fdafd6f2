#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace restep {

// What a user can observe of a body, in scene units.
struct BodyState {
  // `awake` is 0 or 1.
  enum Field : std::uint8_t { x, y, angle, vx, vy, omega, awake };
  static constexpr std::size_t field_count = awake + 1;
  std::array<float, field_count> values{};
};
constexpr std::string_view spelling(BodyState::Field /*tag*/) { return "x y angle vx vy omega awake"; }

}  // namespace restep
