#pragma once

#include "shrink/shrink.hpp"

namespace restep {

// `shrink` for a [program], of which only the log can be made smaller.
Shrunk shrink_game(const ScenePtr& scene, const ShrinkOptions& options);

}  // namespace restep
