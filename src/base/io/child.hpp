#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "base/io/files.hpp"
#include "base/io/process_pool.hpp"

namespace restep {

// A forked process, and the pipe on which it answers. It dies with its parent, and is killed if nobody waits for it.
struct Child {
  // `body` gets the pipe to the parent. A job leads a process group, which the processes that it starts stay in, so
  // the pool can end and wait for exactly those.
  Child(const std::function<void(int)>& body, bool leads_group);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Reads all of its answer, and waits for it to end.
  JobResult finish();
  void reap();

  pid_t pid = 0;
  Descriptor pipe;
  JobResult result;
};

// For a process just forked from `parent`: runs `body`, and exits with a status that `failure_of` can explain.
[[noreturn]] void run_as_child(pid_t parent, int pipe, const std::function<void(int)>& body);
// From a child's wait status and what it wrote. Empty if it succeeded.
std::string failure_of(int status, const std::string& bytes);
// Replaces this process.
[[noreturn]] void execute(const std::string& program, const Strings& command);

}  // namespace restep
