#pragma once

#include "check/check_options.hpp"

namespace restep {

// Whatever goes wrong with the scene ends up in the result.
SceneResult check_scene(const SceneFile& file, const CheckOptions& options);

}  // namespace restep
