#include <fmt/format.h>

#include <memory>
#include <string>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "importers/level.hpp"
#include "run/snapshot.hpp"
#include "scene/load/load.hpp"
#include "trace/summary.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

std::string summarize_snapshot(const std::string& path) {
  const Snapshot snapshot = read_snapshot(path);
  Session simulation(load_scene(snapshot.sources, read_level), snapshot.saved_state());
  simulation.frame();
  const RunEnd now = simulation.summary();
  return fmt::format("{}frame      {} of {}\nbodies     {}\ndigest     {}\nevents     {}\n",
                     describe(snapshot.sources, snapshot.platform), now.last_frame, simulation.scene()->horizon,
                     now.bodies, hex(now.digest), now.events);
}

}  // namespace

Command show_command() {
  const auto path = std::make_shared<std::string>();
  return {.name = "show",
          .summary = "Say what a trace or a snapshot holds",
          .example = "restep show golden/stack.trace",
          .options = {{.names = "FILE", .slot = path.get(), .help = "A trace or a snapshot", .required = true}},
          .run = [path] {
            if (has_signature(snapshot_format, *path)) {
              print(fmt::format("snapshot   {}\n{}", *path, summarize_snapshot(*path)));
              return Exit::ok;
            }
            TraceReader trace(*path);
            print(fmt::format("trace      {}\n{}", *path, summarize(trace)));
            return Exit::ok;
          }};
}

}  // namespace restep
