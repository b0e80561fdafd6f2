#include "base/io/process_pool.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <iterator>
#include <list>
#include <vector>

#include "base/io/child.hpp"
#include "base/io/files.hpp"

namespace restep {

namespace {

using Clock = std::chrono::steady_clock;

struct RunningJob : Child {
  using Child::Child;
  std::size_t index = 0;
  Clock::time_point started = Clock::now();
};

volatile std::sig_atomic_t interrupted_by = 0;
constexpr std::array interrupt_signals{SIGINT, SIGTERM, SIGHUP};
int deferrals = 0;

void stop_deferring() {
  deferrals = 0;
  for (const int number : interrupt_signals) {
    if (std::signal(number, SIG_DFL) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace

DeferredInterrupts::DeferredInterrupts() {
  if (deferrals++ > 0) return;
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // So that no grandchild is left behind as a zombie.
  for (const int number : interrupt_signals) {
    if (std::signal(number, [](int received) { interrupted_by = received; }) == SIG_IGN && number == SIGHUP)
      std::signal(number, SIG_IGN);
  }
}

DeferredInterrupts::~DeferredInterrupts() {
  if (--deferrals > 0) return;
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  stop_deferring();
  if (interrupted_by != 0) std::raise(interrupted_by);
}

struct BackgroundJob::Process {
  explicit Process(const std::function<std::string()>& work)
      : child([&](int pipe) { write_all(pipe, work()); }, false) {}
  Child child;
};

BackgroundJob::BackgroundJob(const std::function<std::string()>& work) : process_(std::make_unique<Process>(work)) {}
BackgroundJob::~BackgroundJob() = default;
JobResult BackgroundJob::wait() { return process_->child.finish(); }

std::string own_program() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the path's address as a number.
  return has_proc() ? "/proc/self/exe" : reinterpret_cast<const char*>(getauxval(AT_EXECFN));
}

bool was_interrupted() { return interrupted_by != 0; }

void run_jobs(std::size_t count, const Pool& pool) {
  const DeferredInterrupts interrupts;
  std::list<RunningJob> running;
  for (std::size_t next = 0; (next < count || !running.empty()) && interrupted_by == 0;) {
    for (; next < count && std::ssize(running) < pool.processes; ++next) {
      running
          .emplace_back(
              [&](int pipe) {
                stop_deferring();
                const std::string result = pool.work(next);
                std::signal(SIGALRM, SIG_IGN);
                write_all(pipe, result);
              },
              true)
          .index = next;
    }
    std::vector<pollfd> watched;
    for (const Child& child : running) watched.push_back({.fd = child.pipe.get(), .events = POLLIN, .revents = 0});
    poll(watched.data(), watched.size(), 50);
    auto child = running.begin();
    for (const pollfd& watch : watched) {
      child->result.seconds = std::chrono::duration<double>(Clock::now() - child->started).count();
      if (watch.revents != 0 && !read_some(watch.fd, child->result.bytes)) {
        child->reap();
      } else if (watch.revents == 0 && pool.timeout > 0 && child->result.seconds > pool.timeout) {
        child->result.failure = fmt::format("timed out after {} s", pool.timeout);
      } else {
        ++child;
        continue;
      }
      if (!pool.done(child->index, child->result)) count = next;
      child = running.erase(child);
    }
  }
}

JobResult run_tool(const Strings& command, const std::string& folder) {
  Child child(
      [&](int pipe) {
        dup2(pipe, STDOUT_FILENO);
        dup2(pipe, STDERR_FILENO);
        if (chdir(folder.c_str()) == 0) execute(command[0], command);
      },
      false);
  return child.finish();
}

}  // namespace restep
