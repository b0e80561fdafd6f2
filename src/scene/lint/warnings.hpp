#pragma once

#include "scene/spec/scene.hpp"

namespace restep {

// Adds a warning for what is legal but will mislead.
void add_warnings(Scene& scene);

}  // namespace restep
