#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

#include "base/io/files.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// No [program] starts until this has been called, which only `--allow-programs` and `restep record` do.
void allow_programs();
bool are_programs_allowed();

struct LaunchOptions {
  FrameNumber frames = limit::frames;  // The tap ends the program after this many.
  bool scatters_heap = false;          // For the second run of `determinism`.
  bool is_interactive = false;         // It gets our standard input.
};

// A user's program, with the tap in it. However restep ends, the program and all that it started end too: a small
// supervising process sees to that.
class ProgramProcess {
 public:
  // Refuses a program that isn't allowed, or can't be started.
  ProgramProcess(const ProgramSpec& program, const LaunchOptions& options);
  ProgramProcess(const ProgramProcess&) = delete;
  ProgramProcess& operator=(const ProgramProcess&) = delete;
  ~ProgramProcess() { stop(0); }

  // Appends what the tap sent, or the table that was printed, waiting a moment for some. False at the end.
  bool read(std::string& bytes);
  // Gives it `grace` seconds to end by itself, and then ends it.
  void stop(double grace);

  // Once `read` has returned false: "crashed: Segmentation fault" or "exited with status 1". Empty if all went well.
  const std::string& failure() const { return failure_; }
  // How many of its processes were still running when it ended.
  int strays() const { return strays_; }

 private:
  Descriptor data_;
  Descriptor control_;
  pid_t supervisor_ = 0;
  std::string failure_;
  int strays_ = 0;
};

}  // namespace restep
