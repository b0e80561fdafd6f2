#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/files.hpp"
#include "base/text.hpp"

namespace restep {

// Processes that stay alive between rounds of short tasks, where a fork for each task would cost more than the task.
// This process is one of them.
class Crew {
 public:
  // Each process answers each round's request with `serve`, which takes its tasks from `next_task`.
  using Serve = std::function<std::string(std::string_view request, Crew& crew)>;
  Crew(int processes, Serve serve);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  // Returns every process's answer.
  Strings run_round(const std::string& request);
  // 0, 1, 2 and so on in each round. Each number goes to one process.
  std::size_t next_task() { return (*counter_)++; }

 private:
  Serve serve_;
  std::atomic<std::size_t>* counter_;  // In memory that they all share.
  std::vector<std::pair<pid_t, Descriptor>> others_;
};

}  // namespace restep
