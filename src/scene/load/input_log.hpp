#pragma once

#include "scene/spec/scene.hpp"

namespace restep {

// Reads a table, or the JSON Lines that `--probes` writes, into `scene.inputs.log`. Returns whether its rows are given
// by frame, and not by time. Refuses a missing column, a value that its input doesn't allow, and two different rows for
// one frame.
bool read_input_log(const SourceFile& file, Scene& scene);

// Turns a log that is written in the scene, as `inputs = [{ frame = 9, jump = 1 }]`, into CSV for `read_input_log`.
// Each input keeps its value until a later row gives another.
SourceFile log_of_rows(const Node& rows, const std::vector<Input>& inputs);

}  // namespace restep
