// The keys that say how a [program] is run and played.
#pragma once

#include "scene/fields/eval_context.hpp"
#include "scene/fields/table.hpp"
#include "scene/fields/tables.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// `clock`, `fps`, `screen` and `env`.
void check_game_settings(const Node& root, ProgramSpec& program);

// Turns `key`, `keys` or `mouse` into the input's keys and its values.
void read_controls(Input& input, const Table& table, const Scene& scene, EvalContext& context);

// Makes a value that the game sets with `restep_probe` readable and recorded.
void add_game_probe(const std::string& name, const Location& at, Scene& scene);

}  // namespace restep
