// What a user's program is started with: its path, its folder and its environment.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/io/files.hpp"
#include "program/play/private_display.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

struct LaunchOptions {
  FrameNumber frames = limit::frames;  // The tap ends the program after this many.
  bool is_second_run = false;          // Of `determinism`: it gets another heap, and on the real clock another date.
  bool is_interactive = false;         // It gets our standard input.
  bool is_live = false;                // On the virtual clock: it has its window and sound, and keeps to real time.
  bool is_quiet = false;               // What it prints is dropped.
  bool pauses = false;                 // See PausedGame.
  bool watches_callbacks = false;      // For a playthrough.
};

// How the libraries inside the program reach restep.
struct LaunchChannels {
  int tap_socket = -1;  // It is inherited.
  std::string tap_name;
  std::string harness_name;
  const GameFolder* folder = nullptr;  // Null on the real clock.
};

class Launch {
 public:
  Launch(const Scene& scene, const LaunchOptions& options, const LaunchChannels& channels);

  Strings command;
  std::string folder;  // Empty is ours.
  // Changes to our own. A variable with no value is removed.
  std::map<std::string, std::optional<std::string>> environment;

 private:
  void prepend(const std::string& variable, const std::string& value);
  void preload(const std::string& library);

  std::vector<Descriptor> libraries_;  // Those whose paths LD_PRELOAD can't hold.
};

// The scene's [program] table, with its paths as a scene in another folder needs them.
Node program_table_in(const std::string& folder, const Scene& scene);

}  // namespace restep
