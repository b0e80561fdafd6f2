#include "targets.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <filesystem>

#include "importers/level.hpp"
#include "inputs.hpp"
#include "program/play/harness_host.hpp"
#include "program/tap_decoder.hpp"
#include "report/outputs.hpp"
#include "run/controller.hpp"
#include "run/session_source.hpp"
#include "run/snapshot.hpp"
#include "scene/load/document.hpp"
#include "scene/load/load.hpp"
#include "trace/compare.hpp"
#include "trace/csv_source.hpp"
#include "trace/summary.hpp"
#include "trace/trace_reader.hpp"

namespace restep {

namespace {

constexpr int few_frames = 6;

// Legal scenes may be slow, and would pass for hangs.
bool is_small(const Scene& scene) { return scene.entries.size() <= 300 && scene.solver.substeps <= 16; }

void play_a_little(Session& simulation) {
  simulation.describe_frame(true);
  for (int i = 0; i < few_frames && !simulation.at_end(); ++i) {
    simulation.advance();
    simulation.describe_frame(false);
  }
  simulation.judgement();
  simulation.warnings();
  write_snapshot(simulation, [](std::string_view /*bytes*/) {});
}

void load_and_play(const SceneSources& sources) {
  const ScenePtr scene = load_scene(sources, read_level);
  if (!is_small(*scene)) return;
  Session simulation(scene);
  play_a_little(simulation);
}

void fuzz_scene(std::string_view input) { load_and_play(sources_from(input, "scene.toml")); }

Strings scene_seeds(const std::string& path) {
  try {
    return {files_input(load_scene(path, {}, read_level)->sources)};
  } catch (const Error&) {
    return {read_file(path)};
  }
}

void fuzz_expression(std::string_view input) {
  constexpr const char* stage = R"(
params = { a = 2 }
body = [{ name = "ball", tags = "toy", shape = "circle", radius = 1 }]
character = [{ name = "hero", position = [3, 0] }]
joint = [{ name = "pin", type = "revolute", b = "ball" }]
query = [{ name = "eye", type = "ray", origin = [0, 5], end = [0, 0] }]
)";
  load_and_play({.files = {{"scene.toml", fmt::format("{}probes.p = '''{}'''", stage, input)}}});
}

Strings expression_seeds(const std::string& path) {
  const ScenePtr scene = load_scene(path, {}, read_level);
  Strings seeds{"sum('#toy', previous(it.x)) > a ? initial(pin.angle) : touching('ball', 'hero') + eye.hit"};
  for (const auto& parsed : scene->parsed) seeds.push_back(parsed.first);
  return seeds;
}

void fuzz_trace(std::string_view input) {
  const ScratchFile file = file_from(input, trace_format);
  TraceReader shown(file.path());
  summarize(shown);
  TraceReader expected(file.path());
  TraceReader actual(file.path());
  compare(expected, actual, {.tolerance = Tolerance{.position = 0, .probe = 0}});
  TraceReader exported(file.path());
  constexpr std::array formats{"csv", "jsonl", "svg", "html", "trace"};
  const OutputOptions options{.trajectories = {"/dev/null"}, .format = formats[input.size() % formats.size()]};
  copy_frames(exported, *open_outputs(options, exported.info()));
}

ScratchFile short_run(const std::string& scene, const char* format) {
  SceneSource source(load_scene(scene, {fmt::format("frames={}", few_frames)}, read_level));
  const std::string path = std::filesystem::temp_directory_path() / fmt::format("restep-seed-{}.{}", getpid(), format);
  copy_frames(source, *open_outputs({.trajectories = {path}}, source.info()));
  ScratchFile file;
  file.write(read_file(path));
  remove_file(path);
  return file;
}

Strings trace_seeds(const std::string& path) {
  return {blocks_input(trace_format, path.ends_with(".trace") ? path : short_run(path, "trace").path())};
}

void fuzz_snapshot(std::string_view input) {
  const Snapshot snapshot = read_snapshot(file_from(input, snapshot_format).path());
  // Loading is the slow part, and most inputs keep their seed's scene.
  static ScenePtr scene;
  if (!scene || scene->sources != snapshot.sources) scene = load_scene(snapshot.sources, read_level);
  if (!is_small(*scene)) return;
  Session simulation(scene, snapshot.saved_state());
  play_a_little(simulation);
}

Strings snapshot_seeds(const std::string& path) {
  Session simulation(load_scene(path, {}, read_level));
  while (simulation.number() < std::min<FrameNumber>(30, simulation.scene()->last_frame / 2)) simulation.advance();
  ScratchFile file;
  write_snapshot(simulation, [&](std::string_view bytes) { file.write(bytes); });
  return {blocks_input(snapshot_format, file.path())};
}

void fuzz_csv(std::string_view input) {
  ScratchFile file;
  file.write(input);
  CsvSource expected(file.path(), 60);
  CsvSource actual(file.path(), 30);
  compare(expected, actual, {.poses_only = true, .fields = expected.fields()});
}

Strings csv_seeds(const std::string& path) {
  const std::string table = short_run(path, "csv").read(0, 1000);
  const std::string whole_rows = table.substr(0, table.rfind('\n') + 1);
  return {whole_rows, replace_all(replace_all(replace_all(whole_rows, ",", ";"), ".", ","), "frame", "other")};
}

void fuzz_level(std::string_view input) {
  SceneSources sources = sources_from(input, "level");
  sources.files.insert(sources.files.begin(), {"scene.toml", "level = [{ file = 'level' }]"});
  const LevelReader read_and_write = [](const SourceFile& file, const LevelRequest& request) {
    Level level = read_level(file, request);
    scene_toml(level.document);
    return level;
  };
  load_scene(sources, read_and_write);
}

Strings level_seeds(const std::string& path) {
  if (!path.ends_with(".toml")) return {read_file(path)};
  SceneSources sources = load_scene(path, {}, read_level)->sources;
  std::erase_if(sources.files, [](const auto& file) { return file.first.ends_with(".toml"); });
  return sources.files.empty() ? Strings{} : Strings{files_input(sources)};
}

Strings ldtk_seeds(const std::string& path) {
  Strings seeds = level_seeds(path);
  std::erase_if(seeds, [](const std::string& seed) { return seed.find("jsonVersion") == std::string::npos; });
  return seeds;
}

void fuzz_log(std::string_view input) {
  constexpr const char* scene = R"(
inputs = "log"
input = { move.values = [0, -1, 1], jump.values = [0, 1], throttle.range = [0, 1] }
body = [{ name = "ball", shape = "circle", radius = 1 }]
action = [{ from = 0, do = "force", target = "ball", value = ["move", "jump + throttle"] }]
)";
  for (const char* name : {"log.csv", "log.jsonl"}) {
    Problems().attempt([&] {
      load_and_play({.files = {{"scene.toml", replace_all(scene, "log", name)}, {name, std::string(input)}}});
    });
  }
}

Strings log_seeds(const std::string& /*path*/) {
  return {"frame,move,jump,throttle\n0,1,0,0.5\n3,-1,1,1\n", "\"time\";move;jump;throttle\r\n0,05;1;TRUE;0,5\r\n",
          R"({"frame": 1, "move": 1, "jump": true, "throttle": 0.25})"};
}

// In two parts, as a socket may deliver it.
void fuzz_tap(std::string_view input) {
  TapDecoder decoder;
  std::deque<ProgramFrame> frames;
  std::string bytes(input.substr(0, input.size() / 2));
  decoder.decode(bytes, frames);
  decoder.decode(bytes.append(input.substr(input.size() / 2)), frames);
}

Strings tap_seeds(const std::string& path) { return path.ends_with(".tap") ? Strings{read_file(path)} : Strings{}; }

constexpr const char* played_scene = R"(
frames = 4
input = { move.values = [0, -1, 1], throttle.range = [0, 1] }
body = [{ name = "ball", shape = "circle", radius = 1 }]
action = [{ from = 0, do = "force", target = "ball", value = ["move", "throttle"] }]
)";

// A controller's answers, on standard input.
void fuzz_controller(std::string_view input) {
  static const ScenePtr scene = load_scene({.files = {{"scene.toml", played_scene}}}, read_level);
  ScratchFile answers;
  answers.write(input);
  dup2(Descriptor(open(answers.path().c_str(), O_RDONLY)).get(), STDIN_FILENO);
  dup2(Descriptor(open("/dev/null", O_WRONLY)).get(), STDOUT_FILENO);
  Controller controller({.command = "-"});
  controller.begin_run(*scene);
  Session session(scene, {.inputs = &controller});
  while (!session.at_end()) session.advance();
  controller.end_run(session, std::nullopt);
}

Strings controller_seeds(const std::string& /*path*/) {
  return {"{\"move\": 1}\n{\"throttle\": 0.5, \"move\": true}\r\n{}\n{\"move\": -1e0}\n{}\n"};
}

// What a game's harness says, a message in each packet.
void fuzz_harness(std::string_view input) {
  static const ScenePtr scene = load_scene({.files = {{"scene.toml", R"(
program = { command = ["game"], clock = "real" }
input = { steer.range = [-1, 1] }
inputs = [{ frame = 1, steer = 1 }, { frame = 3, steer = -0.5 }]
)"}}},
                                           read_level);
  HarnessHost host(*scene, {.reloads = {2}});
  const Descriptor game(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = host.socket_name().copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  ensure(connect(game.get(), reinterpret_cast<sockaddr*>(&address), size) == 0, "the host doesn't listen");
  for (FrameNumber frame = 0; !input.empty(); ++frame) {
    const std::string_view packet = input.substr(0, sizeof(GameMessage));
    input.remove_prefix(packet.size());
    send(game.get(), packet.data(), packet.size(), MSG_NOSIGNAL);
    host.serve(frame);
    host.inputs_at(frame);
    host.probes_at(frame);
    GameAnswer answer;
    recv(game.get(), &answer, sizeof answer, 0);
  }
  host.activity();
}

Strings harness_seeds(const std::string& /*path*/) {
  std::string seed;
  using enum GameMessage::Kind;
  std::int64_t steps = 0;
  for (const auto kind : {controls, input, step, probe, reload, tick, wrote}) {
    const GameMessage message{.kind = kind, .time = steps * 16'667, .steps = steps++, .text = {"steer"}};
    seed += bytes_of(std::span(&message, 1));
  }
  return {seed};
}

}  // namespace

std::span<const FuzzTarget> fuzz_targets() {
  static constexpr std::array<FuzzTarget, 11> targets{{
      {"scene", fuzz_scene, scene_seeds},
      {"expression", fuzz_expression, expression_seeds},
      {"trace", fuzz_trace, trace_seeds},
      {"snapshot", fuzz_snapshot, snapshot_seeds},
      {"csv", fuzz_csv, csv_seeds},
      {"level", fuzz_level, level_seeds},
      {"ldtk", fuzz_level, ldtk_seeds},
      {"log", fuzz_log, log_seeds},
      {"tap", fuzz_tap, tap_seeds},
      {"harness", fuzz_harness, harness_seeds},
      {"controller", fuzz_controller, controller_seeds},
  }};
  return targets;
}

}  // namespace restep
