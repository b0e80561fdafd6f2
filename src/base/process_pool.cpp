#include "base/process_pool.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>
#include <list>
#include <utility>

#include "base/files.hpp"

namespace restep {

namespace {

using Clock = std::chrono::steady_clock;

constexpr int out_of_memory_status = 99;
volatile std::sig_atomic_t interrupted_by = 0;

struct Child {
  // `body` gets the pipe to the parent. The child leads a process group, and dies with its parent.
  explicit Child(const std::function<void(int)>& body) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) break_run("can't make a pipe: {}", std::strerror(errno));
    pipe = Descriptor(ends[0]);
    const Descriptor write_end(ends[1]);
    const pid_t parent = getpid();
    pid = fork();
    if (pid < 0) break_run("can't start a process: {}", std::strerror(errno));
    setpgid(pid, 0);
    if (pid != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    try {
      body(write_end.get());
    } catch (const std::bad_alloc&) {
      _exit(out_of_memory_status);
    } catch (const std::exception& error) {
      write_all(write_end.get(), error.what());
      _exit(1);
    }
    _exit(0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid <= 0) return;
    kill(-pid, SIGKILL);
    waitpid(pid, nullptr, 0);
  }

  void reap() {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(std::exchange(pid, 0), &status, 0));
    if (WIFSIGNALED(status)) {
      result.failure = WTERMSIG(status) == SIGKILL ? "was killed, perhaps for lack of memory"
                                                   : fmt::format("crashed: {}", strsignal(WTERMSIG(status)));
    } else if (WEXITSTATUS(status) == out_of_memory_status) {
      result.failure = "ran out of memory";
    } else if (WEXITSTATUS(status) != 0) {
      result.failure = fmt::format("ended with status {}{}{}", WEXITSTATUS(status), result.bytes.empty() ? "" : ": ",
                                   result.bytes.substr(0, 500));
    }
  }

  pid_t pid = 0;
  Descriptor pipe;
  std::size_t index = 0;
  Clock::time_point started = Clock::now();
  JobResult result;
};

// While it lives, an interrupt is noted. When it goes, after the children, the interrupt takes its course.
class DeferredInterrupts {
 public:
  DeferredInterrupts() {
    prctl(PR_SET_CHILD_SUBREAPER, 1);  // So that no grandchild is left behind as a zombie.
    for (const int number : signals) {
      if (std::signal(number, [](int received) { interrupted_by = received; }) == SIG_IGN && number == SIGHUP)
        std::signal(number, SIG_IGN);
    }
  }
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts() {
    while (wait(nullptr) > 0) {
    }
    restore();
    if (interrupted_by != 0) std::raise(interrupted_by);
  }
  static void restore() {
    for (const int number : signals) {
      if (std::signal(number, SIG_DFL) == SIG_IGN) std::signal(number, SIG_IGN);
    }
  }

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};
};

}  // namespace

void run_jobs(std::size_t count, const Pool& pool) {
  const DeferredInterrupts interrupts;
  std::list<Child> running;
  for (std::size_t next = 0; (next < count || !running.empty()) && interrupted_by == 0;) {
    for (; next < count && std::ssize(running) < pool.processes; ++next) {
      running
          .emplace_back([&](int pipe) {
            DeferredInterrupts::restore();
            write_all(pipe, pool.work(next));
          })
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

JobResult run_self(const Strings& arguments, const Strings& environment) {
  Child child([&](int pipe) {
    dup2(pipe, STDOUT_FILENO);
    for (const std::string& entry : environment) putenv(const_cast<char*>(entry.c_str()));
    std::vector<const char*> words{"restep"};
    for (const std::string& argument : arguments) words.push_back(argument.c_str());
    words.push_back(nullptr);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the path's address as a number.
    execv(has_proc() ? "/proc/self/exe" : reinterpret_cast<const char*>(getauxval(AT_EXECFN)),
          const_cast<char**>(words.data()));
    break_run("can't start restep again: {}", std::strerror(errno));
  });
  while (read_some(child.pipe.get(), child.result.bytes)) {
  }
  child.reap();
  return std::move(child.result);
}

int usable_cores() {
  cpu_set_t set;
  const int cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
  const Descriptor file(open("/sys/fs/cgroup/cpu.max", O_RDONLY | O_CLOEXEC));
  const Strings quota = split(trim(read_at(file.get(), 0, 64)), ' ');  // "200000 100000", or "max 100000".
  const double share = parse_number(quota.front()).value_or(0) / parse_number(quota.back()).value_or(1);
  return share > 0 && share < cores ? static_cast<int>(std::ceil(share)) : cores;
}

}  // namespace restep
