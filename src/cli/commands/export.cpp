#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <string>

#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

void export_trace(const std::string& path, const OutputOptions& outputs) {
  if (outputs.paths().empty()) refuse("name what to write, as in `-o run.csv`, `--events events.csv` or `-o -`");
  check_outputs(outputs.paths(), {path});
  TraceReader trace(path);
  const std::unique_ptr<FrameSink> sink = open_outputs(outputs, trace.info());
  std::uint64_t frames = 0;
  std::uint64_t with_poses = 0;
  std::uint64_t with_events = 0;
  Progress progress(static_cast<std::uint64_t>(trace.end().last_frame), "frames");
  while (const Frame* frame = trace.next()) {
    sink->add(*frame, trace.entities());
    progress.show(static_cast<std::uint64_t>(frame->number));
    ++frames;
    with_poses += frame->has_poses ? 1 : 0;
    with_events += frame->has_events ? 1 : 0;
  }
  sink->finish(trace.end());

  const auto warn = [](const std::string& message) { print_diagnostics({warning_at({}, message)}); };
  if (with_poses < frames || with_events < frames) {
    warn(fmt::format("{} keeps poses for {} and events for {} of its {}; only those were written", path, with_poses,
                     with_events, counted(frames, "frame")));
  }
  if (!trace.end().failure.empty()) warn(fmt::format("{} holds a run that broke: {}", path, trace.end().failure));
}

}  // namespace

Command export_command() {
  struct Arguments {
    std::string trace;
    OutputOptions outputs;
  };
  const auto given = std::make_shared<Arguments>();
  return {
      .name = "export",
      .summary = "Write a trace as tables, arrays or pictures",
      .example = "restep export stack.trace -o stack.npz -o stack.html --events events.csv",
      .options = Options{{.names = "TRACE", .slot = &given->trace, .help = "A trace or a golden", .required = true}} +
                 output_options(given->outputs),
      .run = [given] {
        export_trace(given->trace, given->outputs);
        return Exit::ok;
      }};
}

}  // namespace restep
