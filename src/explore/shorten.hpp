#pragma once

#include <cstdint>
#include <functional>

#include "explore/findings.hpp"

namespace restep {

// Takes rows and waiting out of a log for as long as it still arrives: at the same kind of failure, or if it has none,
// at a frame that `is_there`. It simulates about `most_frames`, so a very long log may keep some clutter.
void shorten(Way& way, RolloutPlayer& player, const std::function<bool(Session&)>& is_there, std::int64_t most_frames);

}  // namespace restep
