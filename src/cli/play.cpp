#include "cli/play.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string_view>
#include <vector>

#include "base/io/output_file.hpp"
#include "base/json.hpp"
#include "cli/terminal.hpp"
#include "report/json_members.hpp"
#include "run/session_source.hpp"
#include "run/snapshot.hpp"

namespace restep {

namespace {

void check_play_options(const Session& simulation, const PlayOptions& options, const Strings& inputs) {
  const FrameNumber last = simulation.scene()->last_frame;
  if (!options.snapshot.empty()) require(*simulation.scene(), Ability::save, "be saved in a snapshot");
  if (options.snapshot_at && options.snapshot.empty()) refuse("--snapshot-at needs --snapshot FILE");
  if (const FrameNumber at = options.snapshot_at.value_or(last); at > last || at < simulation.number()) {
    refuse("--snapshot-at {} is outside this run, which has frames {} to {}", at, simulation.number(), last);
  }
  Strings paths = options.outputs.paths();
  paths.insert(paths.end(), {options.json, options.snapshot});
  check_outputs(paths, inputs);
}

// A run goes on to its end when `head` stops reading, so that its exit code stays the same. The exception is a
// nearly endless run that has nothing to judge and no file to write.
bool is_only_a_stream(const Scene& scene, const PlayOptions& options) {
  constexpr FrameNumber nearly_endless = 1'000'000;
  return scene.last_frame >= nearly_endless && scene.expectations.empty() && options.json.empty() &&
         options.snapshot.empty() && options.outputs.paths() == Strings{"-"};
}

// Returns why the run broke, if it did.
std::optional<Error> play_frames(Session& simulation, const PlayOptions& options) {
  const FrameNumber last = simulation.scene()->last_frame;
  std::optional<OutputFile> snapshot;
  if (!options.snapshot.empty()) snapshot.emplace(options.snapshot, Durability::synced);
  Progress progress(can(*simulation.scene(), Ability::know_length) ? static_cast<std::uint64_t>(last) : 0, "frames");
  const auto visit = [&] {
    progress.show(static_cast<std::uint64_t>(simulation.number()));
    if (!snapshot || (options.snapshot_at ? simulation.number() != *options.snapshot_at : !simulation.at_end())) return;
    write_snapshot(simulation, [&](std::string_view bytes) { snapshot->write(bytes); });
    snapshot->commit();
  };
  if (std::ranges::all_of(options.outputs.paths(), &std::string::empty)) {
    // Nobody looks at the frames, so they needn't be described.
    for (visit(); !simulation.at_end(); visit()) {
      try {
        simulation.advance();
      } catch (const Error& error) {
        return error;
      }
    }
    return std::nullopt;
  }
  SessionSource source(simulation, options.outputs.contacts);
  const std::unique_ptr<FrameSink> sink = open_outputs(options.outputs, source.info());
  const bool may_stop_early = is_only_a_stream(*simulation.scene(), options);
  for (const Frame* frame = nullptr; (frame = source.next()) != nullptr; visit()) {
    sink->add(*frame, source.entities());
    if (may_stop_early && frame->number % 256 == 0 && standard_output_is_closed()) break;
  }
  sink->finish(source.end());
  if (source.failure)
    source.failure->diagnostics.push_back(
        warning_at({}, fmt::format("the outputs hold the run only up to frame {}", source.end().last_frame)));
  return source.failure;
}

}  // namespace

Options play_options(PlayOptions& options) {
  return Options{{.names = "--frames",
                  .value = "N",
                  .slot = &options.frames,
                  .help = "The last frame's number, or a time such as 2s"}} +
         output_options(options.outputs) +
         Options{
             {.names = "--json",
              .value = "FILE",
              .slot = &options.json,
              .help = "Write the summary as JSON; - is standard output"},
             {.names = "--snapshot",
              .value = "FILE",
              .slot = &options.snapshot,
              .help = "Save the whole state, for `restep resume`"},
             {.names = "--snapshot-at",
              .value = "N",
              .slot = &options.snapshot_at,
              .help = "The snapshot's frame (default: the last)",
              .seconds = &options.snapshot_seconds},
         };
}

Node summary_node(const std::string& scene, const RunEnd& end, const ExpectationResults& judgement) {
  Node summary = Node::table({{"scene", scene},
                              {"frames", end.last_frame},
                              {"bodies", end.bodies},
                              {"events", end.events},
                              {"digest", hex(end.digest)},
                              {"expectations", Node::table({{"passed", judgement.passed},
                                                            {"failed", judgement.failures.size()},
                                                            {"skipped", judgement.skipped.size()}})}});
  if (const Strings left_out = judgement.verdict().evidence().left_out; !left_out.empty())
    summary.set("left_out", list_of(left_out));
  if (!end.failure.empty()) summary.set("error", end.failure);
  return summary;
}

std::string summary_line(const std::string& scene, const RunEnd& end) {
  return fmt::format("{}: {}, {}, {}, digest {}\n", scene, counted(static_cast<std::uint64_t>(end.last_frame), "frame"),
                     counted(end.bodies, "body"), counted(end.events, "event"), hex(end.digest));
}

Exit play(Session& simulation, PlayOptions options, const Strings& inputs, Controller* controller) {
  if (options.snapshot_seconds) options.snapshot_at = std::llround(*options.snapshot_seconds * simulation.view().rate);
  check_play_options(simulation, options, inputs);
  std::optional<Error> failure = play_frames(simulation, options);
  if (controller != nullptr) controller->end_run(simulation, failure);
  const bool has_stopped = simulation.has_met_stop_condition();
  if (has_stopped && options.snapshot_at > simulation.number()) {
    failure.emplace(
        Exit::bad_input,
        std::vector{error_at(
            {}, fmt::format("no snapshot was written: `stop_when` ended the run at frame {}, before --snapshot-at {}",
                            simulation.number(), *options.snapshot_at))});
  }
  RunEnd end = simulation.summary();
  const ExpectationResults judgement = simulation.judgement();
  print_diagnostics(simulation.warnings());
  print_diagnostics(judgement.messages());
  if (failure) {
    print_diagnostics(failure->diagnostics);
    end.failure = failure->what();
  }
  Node summary = summary_node(inputs[0], end, judgement);
  if (has_stopped) summary.set("stopped", true);
  if (const auto values = final_values(simulation.view()); !values.empty() && !failure) {
    Node& table = summary.set("values", Node::table());
    for (const auto& [name, value] : values) table.items.emplace_back(value).key = name;
  }
  if (!options.json.empty()) write_file(options.json, to_json(summary));
  std::string text = summary_line(inputs[0], end);
  if (has_stopped)
    text += fmt::format("stopped at frame {}: `{}` is true\n", simulation.number(),
                        simulation.scene()->header.stop_when.text);
  if (!simulation.scene()->expectations.empty()) {
    text += fmt::format("expectations: {} passed, {} failed{}\n", judgement.passed, judgement.failures.size(),
                        judgement.skipped.empty() ? "" : fmt::format(", {} skipped", judgement.skipped.size()));
  }
  const Verdict verdict = judgement.verdict();
  for (const std::string& line : verdict.evidence().left_out) text += line + "\n";
  const bool output_is_taken =
      options.is_output_taken || options.snapshot == "-" || std::ranges::count(options.outputs.paths(), "-") != 0;
  if (options.json != "-" && !standard_output_is_closed()) (output_is_taken ? print_stderr : print)(text);
  if (failure) return failure->exit;
  // Only the reader of an endless stream may end a run unplanned.
  const bool was_dropped = judgement.ending == RunEnding::unfinished && is_only_a_stream(*simulation.scene(), options);
  return verdict.failed() && !was_dropped ? Exit::failed : Exit::ok;
}

}  // namespace restep
