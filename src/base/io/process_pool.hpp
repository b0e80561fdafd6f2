#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/text.hpp"

namespace restep {

// Box2D's worlds share unsynchronised globals, and a crash must cost one result only. So work runs in processes.
constexpr double default_timeout = 300;  // Seconds, for each scene, seed or timed run.

struct JobResult {
  std::string bytes;  // What the work returned.
  double seconds = 0;
  std::string failure;  // Why it returned nothing: "timed out after 5 s", "crashed: Segmentation fault".
};

struct Pool {
  int processes = 1;
  double timeout = 0;  // Seconds for each job; 0 is no limit.
  // Runs in a forked child, once for each index.
  std::function<std::string(std::size_t)> work;
  // Runs in the parent as jobs end. Returning false starts no more of them.
  std::function<bool(std::size_t, const JobResult&)> done;
};

// While one lives, SIGINT, SIGTERM and SIGHUP are only noted, so that work can stop and keep its results. When the
// last one goes, the signal takes its course.
class DeferredInterrupts {
 public:
  DeferredInterrupts();
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts();
};
bool was_interrupted();

// SIGINT and SIGTERM kill every child, and then this process.
void run_jobs(std::size_t count, const Pool& pool);

// Work that a forked child does while this process goes on. It is ended if nobody waits for it.
class BackgroundJob {
 public:
  explicit BackgroundJob(const std::function<std::string()>& work);
  BackgroundJob(const BackgroundJob&) = delete;
  BackgroundJob& operator=(const BackgroundJob&) = delete;
  ~BackgroundJob();
  JobResult wait();

 private:
  struct Process;
  std::unique_ptr<Process> process_;
};

// Within a job: it times out this many seconds from now, unless this is called again.
void limit_job_time(double seconds);

// A path to the running program.
std::string own_program();

// Runs another program in `folder`, and returns all that it printed.
JobResult run_tool(const Strings& command, const std::string& folder);

// Ends this process at once with exit 3. In a job, the message becomes the job's `failure`; otherwise it is printed.
[[noreturn]] void abort_process(const std::string& message);

}  // namespace restep
