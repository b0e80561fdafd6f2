#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <utility>

#include "base/io/files.hpp"
#include "base/text.hpp"

namespace restep {

// Box2D's worlds share unsynchronised globals, and a crash must cost one result only. So work runs in processes.

struct ProcessResult {
  std::string bytes;    // What it wrote.
  std::string failure;  // Empty, or how it ended: "timed out after 5 s", "crashed: Segmentation fault".
};

// Two ends of a connection. Neither is inherited by another program.
std::pair<Descriptor, Descriptor> make_socket_pair(int type);

// A forked process, and a socket to it. It dies with its parent, and is killed if nobody waits for it.
class Process {
 public:
  // `body` runs in the child, with its end of the socket. One that leads a process group doesn't get the terminal's
  // Ctrl-C, and the processes that it starts are ended and waited for with it.
  explicit Process(const std::function<void(int socket)>& body, bool leads_group = false);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  int socket() const { return socket_.get(); }
  // Reads all that it writes, after `earlier` bytes that were read already, and waits for it to end.
  ProcessResult finish(std::string earlier = {});
  // For one that has closed its socket, and so has ended or is of no more use.
  ProcessResult stop(std::string earlier);

 private:
  int wait();

  pid_t pid_ = 0;
  Descriptor socket_;
};

// Runs another program in `folder`, and returns all that it printed.
ProcessResult run_tool(const Strings& command, const std::string& folder);
// Whether `execute` would find it.
bool is_on_path(const std::string& program);
// A path to the running program.
std::string own_program();
// From a wait status and what the process wrote last. Empty if it succeeded.
std::string failure_of(int status, const std::string& bytes);

// These are called in a child.

// For a process just forked from `parent`: runs `body`, and exits with a status that `failure_of` can explain.
[[noreturn]] void run_as_child(pid_t parent, int socket, const std::function<void(int)>& body);
// Replaces this process.
[[noreturn]] void execute(const std::string& program, const Strings& command);
// This process times out that many seconds from now, unless this is called again. 0 is never.
void limit_job_time(double seconds);
// Ends this process at once with exit 3. In a child, the message becomes its `failure`; otherwise it is printed.
[[noreturn]] void abort_process(const std::string& message);

}  // namespace restep
