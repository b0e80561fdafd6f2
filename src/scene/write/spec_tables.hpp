#pragma once

#include "scene/fields/tables.hpp"

namespace restep {

// Specs as a scene would write them, in its units. Read back, they give the same bits.

// A field's value; null if it has none.
Node value_of(const Field& field, void* object, double units_per_meter);
// The keys whose values in `parts` differ from those in `base`, as a table. Both are parts of the same kinds of spec.
Node keys_that_differ(const Parts& parts, const Parts& base, double units_per_meter, bool with_required = false);

template <class Spec>
Node changed_keys(Spec after, Spec before, double units_per_meter = 1) {
  return keys_that_differ(parts_of(after), parts_of(before), units_per_meter);
}

// Its required keys, and those that differ from `usual`.
template <class Spec>
Node spec_table(Spec spec, double units_per_meter, Spec usual = {}) {
  return keys_that_differ(parts_of(spec), parts_of(usual), units_per_meter, true);
}

// Moves a body's only collider into the body's own table, as a person would write it.
void inline_lone_collider(Node& body);

}  // namespace restep
