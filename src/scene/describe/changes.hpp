#pragma once

#include "scene/fields/field.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// What differs between two scenes as loaded, as "body.crate.friction 0.6 -> 0.5". Likely causes come first.
Strings changes_between(const Scene& before, const Scene& after);

// The keys whose values in `parts` differ from those in `base`, as a table. Both are parts of the same kinds of spec.
Node keys_that_differ(const Parts& parts, const Parts& base, double units_per_meter);

// A field's value as a scene would write it; null if it has none.
Node value_of(const Field& field, void* object, double units_per_meter);

}  // namespace restep
