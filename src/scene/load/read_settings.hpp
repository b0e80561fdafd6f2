#pragma once

#include "scene/fields/eval_context.hpp"

namespace restep {

// Reads all but the [[tables]] and the probes. `own_frames` is the scene's `frames` before any override.
void read_settings(const Node& root, const Node& own_frames, Scene& scene, EvalContext& context);

// From the KEY=VALUE words of `--tolerance`.
Tolerance read_tolerance(const Strings& settings);

}  // namespace restep
