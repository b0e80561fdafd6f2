#include "cli/shared_options.hpp"

#include <cmath>

#include "cli/terminal.hpp"
#include "importers/level.hpp"
#include "process/cores.hpp"
#include "process/worker_pool.hpp"
#include "scene/load/load.hpp"

namespace restep {

Options common_options(const Command& command, std::string& color, bool& allows_programs) {
  return {{.names = "--color", .value = "WHEN", .slot = &color, .help = "auto, always or never"},
          {.names = "--allow-programs",
           .slot = &allows_programs,
           .help = command.starts_programs ? "Let a scene file's [program] start" : ""}};
}

Option set_option(Strings& overrides) {
  return {.names = "--set",
          .value = "KEY=VALUE",
          .slot = &overrides,
          .help = "Override a scene key, as in solver.substeps=4 or body.ball.mass=2"};
}

Option inputs_option(Strings& overrides) {
  return {.names = "--inputs",
          .value = "FILE",
          .slot = &overrides,
          .help = "A log of the scene's inputs, or `random`, instead of its own",
          .sets = "inputs"};
}

Option jobs_option(std::optional<std::int64_t>& jobs) {
  return {.names = "-j,--jobs",
          .value = "N",
          .slot = &jobs,
          .help = "Processes at a time (default: every usable core)",
          .low = 1,
          .high = 512};
}

Option timeout_option(std::optional<double>& timeout, const std::string& what) {
  return {.names = "--timeout",
          .value = "SECONDS",
          .slot = &timeout,
          .help = fmt::format("For each {} (default: {})", what, default_timeout),
          .low = 0.001};
}

Options controller_options(ControllerOptions& controller) {
  return {{.names = "--controller",
           .value = "COMMAND",
           .slot = &controller.command,
           .help = "A program that is sent each frame as a line of JSON, and answers with the inputs"},
          {.names = "--decide-every",
           .value = "N",
           .slot = &controller.decide_every,
           .help = "Ask the controller only at every Nth frame",
           .low = 1},
          {.names = "--answer-timeout",
           .value = "SECONDS",
           .slot = &controller.answer_timeout,
           .help = fmt::format("For each of the controller's answers (default: {})", default_answer_timeout),
           .low = 0.001}};
}

Option shard_option(std::string& shard) {
  return {.names = "--shard", .value = "I/N", .slot = &shard, .help = "Do only the Ith of N shares, counted from 1"};
}

Option scene_paths_option(Strings& paths) {
  return {.names = "PATH", .slot = &paths, .help = "Scenes, or folders of them (default: scenes)"};
}

Option golden_option(std::string& folder) {
  return {.names = "--golden", .value = "DIR", .slot = &folder, .help = "Use this folder of goldens"};
}

Option force_option(bool& force) {
  return {.names = "--force",
          .slot = &force,
          .help = "Replace even a golden that was made with other arithmetic or another Box2D"};
}

Options output_options(OutputOptions& outputs) {
  outputs.warn = [](const std::string& message) { print_diagnostics({warning_at({}, message)}); };
  return Options{{.names = "-o,--output",
                  .value = "FILE",
                  .slot = &outputs.trajectories,
                  .help = "Write the run as one of " + output_endings() + "; - is standard output"},
                 {.names = "--format",
                  .value = "FORMAT",
                  .slot = &outputs.format,
                  .help = "The format of standard output (default: csv)"},
                 {.names = "--events",
                  .value = "FILE",
                  .slot = &outputs.events,
                  .help = "Write the events as .csv or .jsonl"},
                 {.names = "--probes",
                  .value = "FILE",
                  .slot = &outputs.probes,
                  .help = "Write the probes as .csv or .jsonl"},
                 {.names = "--contacts",
                  .slot = &outputs.contacts,
                  .help = "Add every contact point of every frame to an .npz"}} +
         selection_options(outputs);
}

Options selection_options(OutputOptions& outputs) {
  return {
      {.names = "--bodies",
       .value = "SELECTOR",
       .slot = &outputs.bodies,
       .help = "Only these bodies (default: all that aren't static)"},
      {.names = "--every",
       .value = "N",
       .slot = &outputs.every,
       .help = "Only every Nth frame",
       .low = 1,
       .seconds = &outputs.every_seconds},
      {.names = "--from",
       .value = "N",
       .slot = &outputs.from,
       .help = "Only from this frame on",
       .seconds = &outputs.from_seconds},
      {.names = "--to",
       .value = "N",
       .slot = &outputs.to,
       .help = "Only up to this frame",
       .seconds = &outputs.to_seconds},
      {.names = "--fps",
       .value = "N",
       .slot = &outputs.fps,
       .help = "Resample at a display rate, blending between frames",
       .low = 0.001,
       .high = 100'000},
      {.names = "--view",
       .value = "X0,Y0,X1,Y1",
       .slot = &outputs.view,
       .help = "The part of the world that pictures and films show"},
      {.names = "--follow",
       .value = "BODY",
       .slot = &outputs.follow,
       .help = "Keep this body in the middle of the picture"},
      {.names = "--size", .value = "WxH", .slot = &outputs.size, .help = "Of pictures and films, in pixels"},
  };
}

Shard parse_shard(const std::string& text) {
  if (text.empty()) return {};
  const Strings parts = split(text, '/');
  const double index = parse_number(trim(parts.front())).value_or(0);
  const double count = parse_number(trim(parts.back())).value_or(0);
  if (parts.size() != 2 || !(index >= 1 && index <= count && count <= 1e6) || index != std::floor(index) ||
      count != std::floor(count)) {
    refuse("--shard takes I/N with I from 1 to N, as in 2/3; not `{}`", text);
  }
  return {.index = static_cast<std::int64_t>(index), .count = static_cast<std::int64_t>(count)};
}

int process_count(std::optional<std::int64_t> jobs) { return jobs ? static_cast<int>(*jobs) : usable_cores(); }

ScenePtr open_scene(const std::string& path, const Strings& overrides) {
  ScenePtr scene = load_scene(path, overrides, read_level);
  print_diagnostics(scene->warnings);
  return scene;
}

}  // namespace restep
