#pragma once

#include <cstdint>
#include <string_view>

namespace restep {

// Entities are numbered from 1 as they are created, and no number is used twice.
using Id = std::uint32_t;
constexpr Id no_id = 0;

using FrameNumber = std::int64_t;

enum class Kind : std::uint8_t { body, collider, character, joint, area, query };
constexpr std::string_view spelling(Kind /*tag*/) { return "body collider character joint area query"; }

enum class Motion : std::uint8_t { fixed, kinematic, dynamic };
constexpr std::string_view spelling(Motion /*tag*/) { return "static kinematic dynamic"; }

}  // namespace restep
