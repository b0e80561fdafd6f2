#pragma once

#include <functional>

#include "scene/fields/eval_context.hpp"

namespace restep {

// Reads `node` into the field's slot of `object`, in metres, and refuses what is of the wrong type or out of range.
void read_value(const Field& field, void* object, const Node& node, EvalContext& context);

// Stores a value that has already been read and checked.
using Assignment = std::function<void(void* object, EvalContext& context)>;
// Empty unless `node` is a valid constant for the field. It overwrites the field in `scratch`.
Assignment compile_constant(const Field& field, void* scratch, const Node& node, EvalContext context);

}  // namespace restep
