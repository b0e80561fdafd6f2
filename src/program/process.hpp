#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/io/files.hpp"
#include "program/launch.hpp"
#include "program/listener.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// No [program] starts until this has been called, which only `--allow-programs` and `restep record` do.
void allow_programs();
bool are_programs_allowed();

// Makes a run's process by forking one that has already started. There is one copy at a time.
class ProgramCopier {
 public:
  virtual ~ProgramCopier() = default;
  virtual void start_copy(const std::string& harness_socket, const std::string& tap_socket) = 0;
  // Returns its wait status, or 0 if it was still running after `grace` seconds.
  virtual int end_copy(double grace) = 0;
  virtual void keep_copy() = 0;
};

// A user's program, with the tap in it. However restep ends, the program and all that it started end too: a small
// supervising process sees to that.
class ProgramProcess {
 public:
  // Refuses a program that isn't allowed, or can't be started.
  ProgramProcess(const Scene& scene, const LaunchOptions& options, LaunchChannels channels,
                 ProgramCopier* copier = nullptr);
  ProgramProcess(const ProgramProcess&) = delete;
  ProgramProcess& operator=(const ProgramProcess&) = delete;
  ~ProgramProcess() { stop(0); }

  // Appends what the tap sent, or the table that was printed, waiting a moment for some, or until one of `others` is
  // readable. False at the end.
  bool read(std::string& bytes, const std::vector<int>& others);
  // Gives it `grace` seconds to end by itself, and then ends it.
  void stop(double grace);
  // For a copy that has paused. Appends the rest of what its tap has sent, and leaves it running.
  void let_go(std::string& bytes);

  // Once `read` has returned false: "crashed: Segmentation fault" or "exited with status 1". Empty if all went well.
  const std::string& failure() const { return failure_; }
  // How many of its processes were still running when it ended.
  int strays() const { return strays_; }

 private:
  bool is_running() const { return supervisor_ > 0 || copier_ != nullptr; }

  ProgramCopier* copier_;  // Null once the copy has ended.
  Listener listener_;      // For a tap whose launcher closed the socket.
  std::optional<Launch> launch_;
  Descriptor data_;
  bool has_data_ = false;
  Descriptor control_;
  pid_t supervisor_ = 0;
  std::string failure_;
  int strays_ = 0;
};

}  // namespace restep
