#pragma once

#include "scene/spec/scene.hpp"

namespace restep {

// What differs between two scenes as loaded, as "body.crate.friction 0.6 -> 0.5". Likely causes come first.
Strings changes_between(const Scene& before, const Scene& after);

}  // namespace restep
