#pragma once

#include "scene/lint/capabilities.hpp"

namespace restep {

// Refuses each expectation that can't fail because it asks about an event or a contact that the scene never reports,
// and says what was probably meant.
void refuse_vacuous_checks(Scene& scene, Capabilities& capabilities, Problems& problems);

}  // namespace restep
