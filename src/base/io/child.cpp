#include "base/io/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstring>
#include <exception>
#include <new>
#include <utility>
#include <vector>

#include "base/io/encoding.hpp"

namespace restep {

namespace {

constexpr int out_of_memory_status = 99;
constexpr int timed_out_status = 98;
int pipe_to_parent = -1;

}  // namespace

Child::Child(const std::function<void(int)>& body, bool leads_group) {
  std::signal(SIGCHLD, SIG_DFL);  // If our parent left it ignored, the kernel would discard the exit status.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) break_run("can't make a pipe: {}", std::strerror(errno));
  pipe = Descriptor(ends[0]);
  const Descriptor write_end(ends[1]);
  const pid_t parent = getpid();
  pid = fork();
  if (pid < 0) break_run("can't start a process: {}", std::strerror(errno));
  if (leads_group) setpgid(pid, 0);
  if (pid == 0) run_as_child(parent, write_end.get(), body);
}

Child::~Child() {
  if (pid <= 0) return;
  kill(-pid, SIGKILL);
  kill(pid, SIGKILL);
  reap();
}

JobResult Child::finish() {
  while (read_some(pipe.get(), result.bytes)) {
  }
  reap();
  return std::move(result);
}

void Child::reap() {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  while (TEMP_FAILURE_RETRY(waitpid(-pid, nullptr, 0)) > 0) {
  }
  pid = 0;
  result.failure = failure_of(status, result.bytes);
}

void run_as_child(pid_t parent, int pipe, const std::function<void(int)>& body) {
  pipe_to_parent = pipe;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  try {
    body(pipe);
  } catch (const std::bad_alloc&) {
    _exit(out_of_memory_status);
  } catch (const std::exception& error) {
    abort_process(error.what());
  }
  _exit(0);
}

std::string failure_of(int status, const std::string& bytes) {
  if (WIFSIGNALED(status)) {
    return WTERMSIG(status) == SIGKILL ? "was killed, perhaps for lack of memory"
                                       : fmt::format("crashed: {}", strsignal(WTERMSIG(status)));
  }
  const int code = WEXITSTATUS(status);
  if (code == 0) return {};
  if (code == timed_out_status) return bytes;
  if (code == out_of_memory_status) return "ran out of memory";
  if (code == static_cast<int>(Exit::broke) && !bytes.empty()) return "stopped: " + as_utf8(bytes.substr(0, 500));
  return fmt::format("ended with status {}{}{}", code, bytes.empty() ? "" : ": ", bytes.substr(0, 500));
}

void execute(const std::string& program, const Strings& command) {
  std::vector<const char*> words;
  for (const std::string& word : command) words.push_back(word.c_str());
  words.push_back(nullptr);
  execvp(program.c_str(), const_cast<char**>(words.data()));
  break_run("can't start {}: {}", command[0], std::strerror(errno));
}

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

void abort_process(const std::string& message) {
  if (pipe_to_parent >= 0) {
    write_all(pipe_to_parent, message);
  } else {
    write_all(STDERR_FILENO, to_text(error_at({}, message)));
  }
  _exit(static_cast<int>(Exit::broke));
}

}  // namespace restep
