#pragma once

#include <type_traits>

#include "base/archive.hpp"
#include "scene/spec/specs.hpp"

namespace restep {

// Snapshots hold the specs of entities that were spawned or changed, row by row. Each part is led by its number of
// rows, so that a later version with more of them can read this one's.
template <class Spec>
concept EntitySpec = std::is_same_v<Spec, Body> || std::is_same_v<Spec, Collider> || std::is_same_v<Spec, Joint> ||
                     std::is_same_v<Spec, Area> || std::is_same_v<Spec, Character>;

template <class Archive, EntitySpec Spec>
void transfer(Archive& archive, Spec& spec);

}  // namespace restep
