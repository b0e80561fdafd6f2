#pragma once

#include <vector>

#include "scene/fields/eval_context.hpp"

namespace restep {

// The readers fill `scene.inputs.log`. They refuse a value that its input doesn't allow, and two different rows for one
// frame.

// A table, or the JSON Lines that `--probes` writes. Returns whether its rows are given by frame, and not by time.
bool read_input_log(const SourceFile& file, Scene& scene);
// A log that is written in the scene, as `inputs = [{ frame = 9, jump = 1 }]`. Each input keeps its value until a later
// row gives another.
void read_input_rows(const Node& rows, Scene& scene, EvalContext& context);

// A log as `read_input_rows` reads it: the first row whole, and then only what changes.
Node log_rows(const InputLog& log, const Inputs& inputs, bool goes_by_clock = false);

}  // namespace restep
