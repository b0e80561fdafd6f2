#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "cli/commands.hpp"
#include "cli/play.hpp"
#include "cli/terminal.hpp"
#include "driver/inputs.hpp"
#include "importers/level.hpp"
#include "run/platform.hpp"
#include "run/snapshot.hpp"
#include "scene/load/load.hpp"
#include "scene/load/overrides.hpp"
#include "trace/summary.hpp"

namespace restep {

namespace {

struct ResumeArguments {
  std::string snapshot;
  std::string actions;
  Strings inputs;
  PlayOptions play;
};

void add_actions(Snapshot& snapshot, const std::string& path) {
  SceneSources& sources = snapshot.sources;
  std::string name = path.starts_with('/') ? name_of(path) : normal_path(path);
  while (std::ranges::count(sources.files, name, &std::pair<std::string, std::string>::first) != 0)
    name.insert(0, "added/");
  sources.files.emplace_back(name, read_text_file(path).text);
  sources.added_actions.push_back({.file = name, .from = snapshot.frame});
}

// The snapshot's own frame has been hashed and judged already, so another log starts with the next.
void warn_of_lost_inputs(const Session& simulation) {
  const Scene& scene = *simulation.scene();
  InputPlayer player(scene);
  for (std::size_t i = 0; i < scene.probes.size() && !scene.inputs.is_random; ++i) {
    const Probe& probe = scene.probes[i];
    const double kept = simulation.view().probes.values()[i];
    if (probe.role != ProbeRole::input || player.value(probe.input, simulation.number()) == kept) continue;
    print_diagnostics({warning_at(
        {},
        fmt::format("`{}` stays {} at frame {}, as the snapshot recorded it; the new log starts with the next frame",
                    probe.name, shortest(kept), simulation.number()))});
  }
}

Exit resume(const ResumeArguments& given) {
  Snapshot snapshot = read_snapshot(given.snapshot);
  if (!snapshot.platform.computes_like(this_platform())) {
    print_diagnostics({warning_at(
        {},
        fmt::format(
            "this snapshot was made with other arithmetic or another Box2D ({}), so the run may go on differently here",
            describe(snapshot.platform)))});
  }
  if (!given.actions.empty()) add_actions(snapshot, given.actions);
  for (const std::string& setting : given.inputs) replace_inputs(snapshot.sources, setting);
  if (!given.play.frames.empty()) snapshot.sources.overrides.push_back("frames=" + given.play.frames);
  ScenePtr scene = load_scene(snapshot.sources, read_level);
  // A run that was cut short to take the snapshot goes on to the scene's own end.
  if (given.play.frames.empty() && scene->last_frame < scene->horizon) {
    std::erase_if(snapshot.sources.overrides,
                  [](const std::string& setting) { return split_setting(setting, "--set").first == "frames"; });
    scene = load_scene(snapshot.sources, read_level);
  }
  Session simulation(scene, snapshot.saved_state());
  if (simulation.number() > scene->last_frame)
    refuse("--frames is the last frame's number, and the snapshot is already at frame {}", simulation.number());
  warn_of_lost_inputs(simulation);
  simulation.frame();
  return play(simulation, given.play, {given.snapshot, given.actions, inputs_override(given.inputs).value_or("")});
}

}  // namespace

Command resume_command() {
  const auto given = std::make_shared<ResumeArguments>();
  return {
      .name = "resume",
      .summary = "Go on from a snapshot, exactly as the run would have",
      .example = "restep resume frame100.snapshot --frames 600 --actions what-if.toml -o rest.csv",
      .options =
          Options{{.names = "SNAPSHOT", .slot = &given->snapshot, .help = "A file from --snapshot", .required = true},
                  {.names = "--actions",
                   .value = "FILE",
                   .slot = &given->actions,
                   .help = "Add this file's [[action]] tables from the snapshot's frame on"}} +
          Options{inputs_option(given->inputs)} + play_options(given->play),
      .run = [given] { return resume(*given); }};
}

}  // namespace restep
