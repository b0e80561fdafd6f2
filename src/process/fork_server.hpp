#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "process/process.hpp"

namespace restep {

// A newly started copy of this program that does nothing but fork a process for each job. Such a process has an address
// layout other than ours and has seen no earlier job, at a fraction of the cost of starting the program again.
class ForkServer {
 public:
  // The program must call `serve_forks` when it is given `arguments`. `environment` has extra "NAME=value" variables.
  ForkServer(const Strings& arguments, const Strings& environment);
  ForkServer(const ForkServer&) = delete;
  ForkServer& operator=(const ForkServer&) = delete;
  ~ForkServer();

  // Our forked children may call it too, at the same time. The job's process has the open `files` under the same
  // numbers, and is killed if the caller dies.
  ProcessResult run(std::string_view job, const std::vector<int>& files) const;

 private:
  std::pair<Descriptor, Descriptor> requests_;  // Our end, and the server's.
  Process server_;
};

// Returns when no more requests can come. `work` runs in the forked process, and returns the job's result.
void serve_forks(const std::function<std::string(const std::string& job)>& work);

}  // namespace restep
