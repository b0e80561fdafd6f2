#include "workflow/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/io/output_file.hpp"
#include "program/box2d2/playthrough.hpp"
#include "results/explanation.hpp"
#include "run/session_source.hpp"
#include "scene/load/load.hpp"
#include "scene/load/overrides.hpp"
#include "trace/trace_reader.hpp"
#include "trace/trace_writer.hpp"
#include "workflow/record_test.hpp"

namespace restep {

namespace {

ScenePtr program_scene(const RecordRequest& given) {
  Node program = Node::table({{"command", Node::list({given.command.begin(), given.command.end()})}});
  if (given.table) program.set("table", true);
  if (given.world) program.set("world", *given.world);
  if (!given.test.empty()) program.set("clock", "virtual");
  if (given.table && given.world) refuse("--world doesn't go with --table");
  Node root = Node::table({{"program", std::move(program)}});
  const std::string name = name_of(given.command[0]);
  SceneDocument document = read_document({.files = {{name, scene_toml(root)}}}, {});
  // The user typed this command, so unlike a stored one it may start, and its mistakes have no line.
  document.paths = {name};
  Node& command = *document.root.find("program")->find("command");
  command.at = {};
  for (std::size_t i = 0; i < command.items.size(); ++i) command.items[i].text = given.command[i];
  return compile(std::move(document), given.frames.empty() ? Strings() : Strings{"frames=" + given.frames});
}

// Takes the scene's path out of `outputs`.
std::string take_scene_path(const RecordRequest& given, OutputOptions& outputs) {
  const auto is_scene = [](const std::string& path) { return extension_of(path) == ".toml"; };
  const auto scene = std::ranges::find_if(given.outputs.trajectories, is_scene);
  Strings paths = given.outputs.paths();
  paths.push_back(given.json);
  if (scene != given.outputs.trajectories.end()) paths.push_back(log_path_of(*scene));
  if (!given.test.empty()) paths.insert(paths.end(), {given.test, log_path_of(given.test)});
  check_outputs(paths, {given.command[0]});
  if (!given.test.empty() && scene != given.outputs.trajectories.end())
    refuse("--test writes a scene that runs the game, so it doesn't go with -o {}", *scene);
  if (!given.test.empty()) check_test_path(given.test);
  if (std::erase_if(outputs.trajectories, is_scene) > 1) refuse("only one -o can be a scene");
  if (scene == given.outputs.trajectories.end()) return {};
  if (given.table)
    refuse("a table has no shapes or forces, so it can't become a scene; write a .trace, or use [program]");
  const OutputFile writable(*scene);  // So that a wrong path shows before the playthrough, not after it.
  return *scene;
}

void write_and_replay(Playthrough& playthrough, const std::string& recording, RecordResult& result) {
  if (!playthrough.why_not_a_scene().empty()) {
    result.explanation = {fmt::format("{} wasn't written, since a scene has fixed settings and {}", result.scene,
                                      playthrough.why_not_a_scene())};
    return;
  }
  const auto [root, log] = playthrough.write(name_of(log_path_of(result.scene)));
  if (!log.empty()) write_file(log_path_of(result.scene), log);
  write_file(result.scene, "# A playthrough, written by `restep record`.\n" + scene_toml(root));
  FrameNumber frame = 0;
  try {
    TraceReader expected(recording);
    SceneSource actual(load_scene(result.scene, {}, {}));
    const Comparison comparison = compare(expected, actual, {.poses_only = true, .tells_zeros_apart = true});
    if (actual.failure) throw Error(*actual.failure);
    result.replays = comparison.equal();
    result.difference = comparison.first;
    if (!comparison.first) return;
    frame = comparison.first->frame;
    result.explanation = explain(comparison, "the recording");
  } catch (const Error& error) {
    result.explanation = split(trim(to_text(error.diagnostics[0])), '\n');
    result.explanation.push_back(labelled("likely cause", "the program uses a value that a scene doesn't take"));
    return;
  }
  const std::string cause = playthrough.first_unreplayable_call(frame);
  result.explanation.push_back(
      labelled("likely cause", !cause.empty() ? cause
                                              : "the tap saw no call that a scene can't repeat; the program may have "
                                                "another build of Box2D than restep, or edit a shape in place"));
}

}  // namespace

std::string log_path_of(const std::string& scene) { return without_extension(scene) + ".inputs.csv"; }

RecordResult record_program(const RecordRequest& given, const Observer& observer) {
  OutputOptions outputs = given.outputs;
  RecordResult result{.scene = take_scene_path(given, outputs)};
  const ScenePtr scene = program_scene(given);
  outputs.check(run_info(*scene, 0));
  Playthrough playthrough;
  RunOptions options{.program = {.launch = {.is_interactive = true}, .timeout = given.timeout}};
  const bool makes_test = !given.test.empty();
  LivePlayer player;
  GameNotes notes;
  PushCounter pushes;
  if (makes_test) {
    options.program.launch.is_live = true;
    options.program.harness = {.player = &player, .notes = &notes};
  }
  options.program.launch.watches_callbacks = !result.scene.empty();
  ProgramFrame latest;  // It counts only once the run has accepted it.
  if (!result.scene.empty()) options.program.on_frame = [&](const ProgramFrame& frame) { latest = frame; };
  allow_programs();
  Session simulation(scene, options);
  SessionSource source(simulation);
  if (const std::string& engine = source.info().program_engine; !engine.empty() && !result.scene.empty())
    refuse("scenes run on Box2D 2.4, which can't repeat what {} does; write a .trace, or use --test", engine);
  const std::unique_ptr<FrameSink> sink = open_outputs(outputs, source.info());
  ScratchFile recording;
  std::optional<TraceWriter> writer;
  if (makes_test || !result.scene.empty())
    writer.emplace(source.info(), [&](std::string_view bytes) { recording.write(bytes); });
  FrameNumber last_written = 0;
  while (const Frame* frame = source.next()) {
    sink->add(*frame, source.entities());
    if (!writer) continue;
    if (makes_test) {
      pushes.add(*frame);
    } else if (!playthrough.add(latest)) {
      continue;
    }
    writer->add(*frame, source.entities());
    last_written = frame->number;
  }
  result.end = source.end();
  result.failure = source.failure;
  sink->finish(result.end);
  observer.warn(simulation.warnings());
  if (!writer) return result;
  RunEnd written = result.end;
  written.last_frame = last_written;
  writer->finish(written);
  if (last_written < result.end.last_frame) {
    observer.warn({warning_at(
        {}, fmt::format("a scene holds one world, so {} leaves out frames {} to {}; choose a later world with --world",
                        result.scene, last_written + 1, result.end.last_frame))});
  }
  if (makes_test) {
    constexpr std::size_t few = 3;
    result.pushed = pushes.most_pushed(few);
    write_test(given, {.player = player, .notes = notes, .recording = recording.path()}, observer, result);
  } else {
    write_and_replay(playthrough, recording.path(), result);
  }
  return result;
}

}  // namespace restep
