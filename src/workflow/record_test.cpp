#include "workflow/record_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/io/output_file.hpp"
#include "check/program_checks.hpp"
#include "process/interrupts.hpp"
#include "results/explanation.hpp"
#include "run/session_source.hpp"
#include "scene/load/load.hpp"
#include "trace/trace_reader.hpp"
#include "trace/trace_writer.hpp"
#include "workflow/suite.hpp"

namespace restep {

namespace {

// The game runs where it was played, since it may look for its files from there.
Node program_table(const RecordRequest& given, const LivePlay& play, bool has_inputs) {
  const std::string scene_folder = real_path(folder_of(absolute_path(given.test)));
  Strings command = given.command;
  if (command[0].find('/') != std::string::npos && command[0][0] != '/') {
    command[0] = relative_path(absolute_path(command[0]), scene_folder);
    if (command[0].find('/') == std::string::npos) command[0] = "./" + command[0];
  }
  Node program = Node::table({{"command", Node::list({command.begin(), command.end()})}});
  if (const std::string here = real_path("."); here != scene_folder) {
    std::string folder = relative_path(here, scene_folder);
    if (folder.ends_with('/')) folder.pop_back();
    program.set("folder", folder);
  }
  if (!has_inputs) program.set("clock", "virtual");
  if (const std::optional<Vec> screen = play.notes.screen; screen && *screen != ProgramSpec().screen)
    program.set("screen", Node::list({screen->x, screen->y}));
  if (given.table) program.set("table", true);
  if (given.world) program.set("world", *given.world);
  if (const auto& probes = play.notes.probes_set; !probes.empty())
    program.set("probes", Node::list({probes.begin(), probes.end()}));
  return program;
}

void write_scene(const RecordRequest& given, const LivePlay& play, const RecordResult& result) {
  Node inputs = play.player.input_tables();
  const bool has_inputs = !inputs.items.empty();
  // A game that crashed must get as far again.
  Node root = Node::table({{"frames", result.end.last_frame + (result.failure ? 1 : 0)}});
  if (has_inputs) {
    write_file(log_path_of(given.test), play.player.log_text());
    root.set("inputs", name_of(log_path_of(given.test)));
  }
  root.set("program", program_table(given, play, has_inputs));
  if (has_inputs) root.set("input", std::move(inputs));
  write_file(given.test, scene_toml(root));
}

std::string likely_cause(const LivePlay& play) {
  if (!play.notes.wrote.empty()) return play.notes.blame_files();
  return "the game read something that isn't logged: a gamepad, the size of its window, its sound, "
         "the network, or another thread's progress";
}

void replay(const RecordRequest& given, const LivePlay& play, RecordResult& result) {
  ScratchFile replayed;
  SceneSource source(load_scene(given.test, {}, {}));
  TraceWriter writer(source.info(), [&](std::string_view bytes) { replayed.write(bytes); });
  copy_frames(source, writer);
  TraceReader expected(play.recording);
  TraceReader actual(replayed.path());
  // The play had no inputs to record.
  const Comparison comparison = compare(expected, actual, {.poses_only = true, .tells_zeros_apart = true});
  result.replays = comparison.equal() && !source.failure && source.end().last_frame == result.end.last_frame;
  if (result.replays) return;
  result.difference = comparison.first;
  if (comparison.first) {
    result.explanation = explain(comparison, "the play");
    TraceReader before(play.recording);
    TraceReader after(replayed.path());
    for (std::string& line : blame_program(before, after, comparison.first->frame, "the play"))
      result.explanation.push_back(std::move(line));
  } else {
    result.explanation = {fmt::format("the replay ended at frame {}", source.end().last_frame)};
  }
  if (source.failure) result.explanation.push_back(labelled("the replay", source.failure->what()));
  result.explanation.push_back(labelled("likely cause", likely_cause(play)));
}

}  // namespace

void check_test_path(const std::string& path) {
  if (extension_of(path) != ".toml") refuse("--test takes the scene to write, such as tests/level_1.toml");
  if (path_exists(path)) {
    const Node root = read_document(path, {}).root;
    const auto is_written = [](const Node& entry) {
      return std::ranges::count(
                 split("frames inputs program input command folder clock screen table world probes", ' '), entry.key) !=
             0;
    };
    if (root["program"].is_null() || !std::ranges::all_of(root.items, is_written) ||
        !std::ranges::all_of(root["program"].items, is_written))
      refuse("{} holds more than a recording, which --test would overwrite; choose another name", path);
  }
  const OutputFile writable(path);
}

void write_test(const RecordRequest& given, const LivePlay& play, const Observer& observer, RecordResult& result) {
  write_scene(given, play, result);
  forget_ctrl_c();  // It ended the play. A second one ends the replay.
  if (result.failure || was_interrupted()) return;
  try {
    replay(given, play, result);
  } catch (const Error& error) {
    result.explanation = split(trim(to_text(error.diagnostics[0])), '\n');
  }
  if (!result.replays) return;
  SuiteRequest request;
  request.paths = {given.test};
  request.update = true;
  request.allows_programs = true;
  result.tested = Suite(request, observer).run([](const SceneResult& /*scene*/) {}).scenes.at(0);
}

}  // namespace restep
