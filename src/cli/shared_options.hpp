#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/command.hpp"
#include "report/outputs.hpp"
#include "results/verdict.hpp"
#include "run/controller.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// Those that every command takes.
Options common_options(const Command& command, std::string& color, bool& allows_programs);
Option set_option(Strings& overrides);
Option inputs_option(Strings& overrides);
Option jobs_option(std::optional<std::int64_t>& jobs);
Option timeout_option(std::optional<double>& timeout, const std::string& what);
Options controller_options(ControllerOptions& controller);
Option shard_option(std::string& shard);
Option scene_paths_option(Strings& paths);
Option golden_option(std::string& folder);
Option force_option(bool& force);
Options output_options(OutputOptions& outputs);
// The part of those that chooses bodies, frames and the camera.
Options selection_options(OutputOptions& outputs);

// "2/3"; empty is the whole.
Shard parse_shard(const std::string& text);
int process_count(std::optional<std::int64_t> jobs);

// Loads a scene, and prints its warnings.
ScenePtr open_scene(const std::string& path, const Strings& overrides);

}  // namespace restep
