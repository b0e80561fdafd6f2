#include "program/launch.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "harness/protocol.hpp"
#include "process/process.hpp"
#include "tap/stream.hpp"

namespace restep {

namespace {

// Beside the program in a build folder, and under its prefix once installed.
std::string find_library(const std::string& name) {
  const std::string self = real_path(own_program());
  for (const std::string& prefix : {folder_of(self), folder_of(folder_of(self))}) {
    std::string path = join_path(prefix, "lib/restep/" + name);
    if (path_exists(path)) return path;
  }
  break_run("lib/restep/{} is missing; install restep again", name);
}

// A card, or a sound server.
bool has_sound() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  const auto has_server = [&](const char* socket) {
    return runtime != nullptr && path_exists(join_path(runtime, socket));
  };
  return std::getenv("PULSE_SERVER") != nullptr || has_server("pulse/native") || has_server("pipewire-0") ||
         path_exists("/dev/snd/controlC0") || path_exists("/dev/snd/controlC1");
}

std::map<std::string, std::optional<std::string>> game_environment(const GameFolder& folder, bool is_live) {
  std::map<std::string, std::optional<std::string>> changes{
      // The XDG folders are then below the empty home.
      {"HOME", folder.home()},
      {"XDG_CONFIG_HOME", folder.home() + "/.config"},
      {"XDG_DATA_HOME", folder.home() + "/.local/share"},
      {"XDG_STATE_HOME", folder.home() + "/.local/state"},
      {"XDG_CACHE_HOME", folder.home() + "/.cache"},
      {"TZ", "UTC"},
      // Input must come through Xlib, and not through Wayland or an input method.
      {"WAYLAND_DISPLAY", std::nullopt},
      {"XDG_SESSION_TYPE", "x11"},
      {"SDL_VIDEODRIVER", "x11"},
      {"SDL_VIDEO_DRIVER", "x11"},
      {"XMODIFIERS", "@im=none"},
      {"DBUS_SESSION_BUS_ADDRESS", "disabled:"},
      // SDL would imitate vsync by sleeping, and so set the number of pictures a second itself.
      {"SDL_RENDER_VSYNC", "0"},
      {"MESA_SHADER_CACHE_DISABLE", "true"},
  };
  // Silence, in SDL, OpenAL, PulseAudio and ALSA. A game whose sound fails to start may do other things than its
  // replay, so a player who has no sound gets this too.
  if (!is_live || !has_sound()) {
    changes.insert({{"SDL_AUDIODRIVER", "dummy"},
                    {"SDL_AUDIO_DRIVER", "dummy"},
                    {"ALSOFT_DRIVERS", "null"},
                    {"PULSE_SERVER", "unix:/dev/null"},
                    {"ALSA_CONFIG_PATH", "/dev/null"}});
  }
  if (is_live) {
    const char* home = std::getenv("HOME");
    if (std::getenv("XAUTHORITY") == nullptr && home != nullptr) changes["XAUTHORITY"] = join_path(home, ".Xauthority");
    return changes;
  }
  changes.insert({
      // No display has this name. The harness puts the private one's in its place.
      {"DISPLAY", ":none"},
      {"XAUTHORITY", folder.display_key()},
      {"XDG_RUNTIME_DIR", folder.path()},
      {"LIBGL_ALWAYS_SOFTWARE", "1"},
      {"LP_NUM_THREADS", "0"},
  });
  return changes;
}

std::string tap_settings(const ProgramSpec& program, const LaunchOptions& options, const LaunchChannels& channels) {
  struct stat socket{};
  fstat(channels.tap_socket, &socket);
  return fmt::format("{} {} {} {} {:d} {:d} @{}", program.table ? -1 : channels.tap_socket, socket.st_ino,
                     program.world.value_or(-1), options.frames, options.is_second_run, options.watches_callbacks,
                     channels.tap_name);
}

std::string harness_settings(const Scene& scene, const LaunchOptions& options, const LaunchChannels& channels) {
  constexpr std::int64_t other_date = ((400 * 24 + 7) * 60 + 13) * 60 + 17;  // It differs in each part of a date.
  const bool is_virtual = scene.program->clock == ProgramClock::virtual_time;
  // A picture lasts whole microseconds, or a game's time step would alternate between two lengths.
  const std::int64_t picture = is_virtual ? std::llround(restep_harness::one_second / scene.program->fps) : 0;
  return fmt::format("{} {} {} {} {:d} {:d}", channels.harness_name, static_cast<std::uint64_t>(scene.header.seed),
                     picture, options.is_second_run && !is_virtual ? other_date : 0, options.is_live, options.pauses);
}

}  // namespace

Launch::Launch(const Scene& scene, const LaunchOptions& options, const LaunchChannels& channels)
    : command(scene.program->command), folder(*scene.program->folder) {
  const ProgramSpec& program = *scene.program;
  if (!program.run_in.empty()) {
    const std::string beside_scene = join_path(folder, command[0]);
    if (command[0].find('/') != std::string::npos && path_exists(beside_scene))
      command[0] = absolute_path(beside_scene);
    folder = join_path(folder, program.run_in);
    if (!is_folder(folder)) refuse(program.at, "the program's `folder`, {}, doesn't exist", folder);
  }
  if (channels.folder != nullptr) environment = game_environment(*channels.folder, options.is_live);
  if (program.env != nullptr) {
    for (const Node& entry : program.env->items) environment[entry.key] = entry.text;
  }
  environment[restep_tap::settings_variable] = tap_settings(program, options, channels);
  environment[restep_harness::harness_variable] = harness_settings(scene, options, channels);
  if (options.is_second_run) preload("librestep_heap.so");
  if (!program.table) preload("librestep_tap.so");
  if (channels.folder == nullptr && (!program.table || options.is_second_run)) preload("librestep_real_clock.so");
  if (channels.folder != nullptr) preload("librestep_virtual_clock.so");
  if (environment.contains("LD_PRELOAD")) prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

void Launch::prepend(const std::string& variable, const std::string& value) {
  const char* inherited = std::getenv(variable.c_str());
  std::optional<std::string>& list =
      environment.try_emplace(variable, inherited != nullptr ? inherited : "").first->second;
  list = list->empty() ? value : value + ":" + *list;
}

void Launch::preload(const std::string& library) {
  std::string path = find_library(library);
  // LD_PRELOAD splits at these.
  if (path.find_first_of(" :") != std::string::npos)
    path = fmt::format("/proc/{}/fd/{}", getpid(), libraries_.emplace_back(open_for_reading(path)).get());
  prepend("LD_PRELOAD", path);
}

Node program_table_in(const std::string& folder, const Scene& scene) {
  const ProgramSpec& program = *scene.program;
  const auto moved = [&](const std::string& path) {
    if (path.starts_with('/')) return path;
    const std::string relative = relative_path(join_path(*program.folder, path), folder.empty() ? "." : folder);
    return relative.starts_with('.') ? relative : "./" + relative;
  };
  Strings command = program.command;
  if (command[0].find('/') != std::string::npos && path_exists(join_path(*program.folder, command[0])))
    command[0] = moved(command[0]);
  Node table = (*scene.root)["program"];
  table.set("command", Node::list({command.begin(), command.end()}));
  table.set("folder", moved(program.run_in.empty() ? "." : program.run_in));
  return table;
}

}  // namespace restep
