#pragma once

#include <span>

#include "scene/spec/scene.hpp"

namespace restep {

// Adds a warning for what is legal but will mislead.
void add_warnings(Scene& scene);
// A tile map's walls are hollow, so a character that starts in one is shut in, and `explore` would find no leak.
void warn_of_buried_characters(Scene& scene, std::span<const Points> walls);

}  // namespace restep
