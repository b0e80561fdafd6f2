#pragma once

#include "scene/reading.hpp"

namespace restep {

// Reads `node` into the field's slot of `object`, in metres, and refuses what is of the wrong type or out of range.
void read_value(const Field& field, void* object, const Node& node, Reading& reading);

}  // namespace restep
