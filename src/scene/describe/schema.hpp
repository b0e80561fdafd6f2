#pragma once

#include "base/node.hpp"

namespace restep {

// A JSON Schema (draft 7) of scene files, for editors. It accepts every valid scene, and knows nothing of names.
Node scene_schema();

}  // namespace restep
