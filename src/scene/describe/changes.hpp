#pragma once

#include "scene/fields/field.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// What differs between two scenes as loaded, as "body.crate.friction 0.6 -> 0.5". Likely causes come first.
Strings changes_between(const Scene& before, const Scene& after);

// A field's value as a scene would write it; null if it has none.
Node value_of(const Field& field, void* object, double units_per_meter);

}  // namespace restep
