#include "base/io/process_pool.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <iterator>
#include <list>
#include <new>
#include <utility>
#include <vector>

#include "base/io/encoding.hpp"
#include "base/io/files.hpp"

namespace restep {

namespace {

using Clock = std::chrono::steady_clock;

constexpr int out_of_memory_status = 99;
constexpr int timed_out_status = 98;
volatile std::sig_atomic_t interrupted_by = 0;
int pipe_to_parent = -1;

}  // namespace

// A forked process, and the pipe on which it answers.
struct Child {
  // `body` gets the pipe to the parent. The child dies with its parent. A job leads a process group, which the
  // processes that it starts stay in, so the pool can end and wait for exactly those.
  Child(const std::function<void(int)>& body, bool leads_group) {
    std::signal(SIGCHLD, SIG_DFL);  // If our parent left it ignored, the kernel would discard the exit status.
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) break_run("can't make a pipe: {}", std::strerror(errno));
    pipe = Descriptor(ends[0]);
    const Descriptor write_end(ends[1]);
    const pid_t parent = getpid();
    pid = fork();
    if (pid < 0) break_run("can't start a process: {}", std::strerror(errno));
    if (leads_group) setpgid(pid, 0);
    if (pid != 0) return;
    pipe_to_parent = write_end.get();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    try {
      body(write_end.get());
    } catch (const std::bad_alloc&) {
      _exit(out_of_memory_status);
    } catch (const std::exception& error) {
      abort_process(error.what());
    }
    _exit(0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid <= 0) return;
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    reap();
  }

  JobResult finish() {
    while (read_some(pipe.get(), result.bytes)) {
    }
    reap();
    return std::move(result);
  }

  void reap() {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    while (TEMP_FAILURE_RETRY(waitpid(-pid, nullptr, 0)) > 0) {
    }
    pid = 0;
    if (WIFSIGNALED(status)) {
      result.failure = WTERMSIG(status) == SIGKILL ? "was killed, perhaps for lack of memory"
                                                   : fmt::format("crashed: {}", strsignal(WTERMSIG(status)));
    } else if (WEXITSTATUS(status) == timed_out_status) {
      result.failure = result.bytes;
    } else if (WEXITSTATUS(status) == out_of_memory_status) {
      result.failure = "ran out of memory";
    } else if (WEXITSTATUS(status) == static_cast<int>(Exit::broke) && !result.bytes.empty()) {
      result.failure = "stopped: " + as_utf8(result.bytes.substr(0, 500));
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

namespace {

[[noreturn]] void execute(const std::string& program, const Strings& command) {
  std::vector<const char*> words;
  for (const std::string& word : command) words.push_back(word.c_str());
  words.push_back(nullptr);
  execvp(program.c_str(), const_cast<char**>(words.data()));
  break_run("can't start {}: {}", command[0], std::strerror(errno));
}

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

void limit_job_time(double seconds) {
  static std::string message;
  message = fmt::format("timed out after {} s", seconds);
  std::signal(SIGALRM, [](int /*number*/) {
    write_all(pipe_to_parent, message);
    _exit(timed_out_status);
  });
  const double whole = std::floor(seconds = std::min(seconds, 1e8));
  const itimerval timer{
      .it_interval = {},
      .it_value = {.tv_sec = static_cast<time_t>(whole), .tv_usec = static_cast<suseconds_t>((seconds - whole) * 1e6)}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

std::string own_program() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the path's address as a number.
  return has_proc() ? "/proc/self/exe" : reinterpret_cast<const char*>(getauxval(AT_EXECFN));
}

bool was_interrupted() { return interrupted_by != 0; }

void run_jobs(std::size_t count, const Pool& pool) {
  const DeferredInterrupts interrupts;
  std::list<Child> running;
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

JobResult run_self(const Strings& arguments, const Strings& environment) {
  Child child(
      [&](int pipe) {
        dup2(pipe, STDOUT_FILENO);
        for (const std::string& entry : environment) putenv(const_cast<char*>(entry.c_str()));
        Strings command = arguments;
        command.insert(command.begin(), "restep");
        execute(own_program(), command);
      },
      false);
  return child.finish();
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

void abort_process(const std::string& message) {
  if (pipe_to_parent >= 0) {
    write_all(pipe_to_parent, message);
  } else {
    write_all(STDERR_FILENO, to_text(error_at({}, message)));
  }
  _exit(static_cast<int>(Exit::broke));
}

void report_aborts_to_parent() { pipe_to_parent = STDOUT_FILENO; }

}  // namespace restep
