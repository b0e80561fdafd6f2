#pragma once

#include "scene/spec/scene.hpp"

namespace restep {

// Reads a table, or the JSON Lines that `--probes` writes, into `scene.inputs.log`. Returns whether its rows are given
// by frame, and not by time. Refuses a missing column, a value that its input doesn't allow, and two different rows for
// one frame.
bool read_input_log(const SourceFile& file, Scene& scene);

// A log that stands in the scene as `inputs = [{ frame = 9, jump = 1 }]`, as a file of CSV with no name. Each value
// holds until a later row gives another. `inputs` is the scene's table of [input.NAME].
SourceFile log_of_rows(const Node& rows, const Node& inputs);

}  // namespace restep
