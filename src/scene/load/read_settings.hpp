#pragma once

#include <map>
#include <string>

#include "scene/fields/eval_context.hpp"

namespace restep {

// Reads all but the [[tables]] and the probes. `own_frames` is the scene's `frames` before any override.
void read_settings(const Node& root, const Node& own_frames, Scene& scene, EvalContext& context);

// Instances may add to the materials and the markers, so these are read after those have been expanded.
void read_materials_and_markers(const Node& root, Scene& scene, EvalContext& context);

// The parts of that which the file of an instance needs too.
void check_section(const Node& entry);
void check_template_keys(const Node& entry);
// `table` has the params that it may read. `prefix` sets its random draws apart.
void define_param(const Node& entry, const Node& table, const std::string& prefix, Scene& scene);
// As in `Scene::marker_values`.
std::map<std::string, double> marker_values(const Node& marker, bool y_down);

// From the KEY=VALUE words of `--tolerance`.
Tolerance read_tolerance(const Strings& settings);

}  // namespace restep
