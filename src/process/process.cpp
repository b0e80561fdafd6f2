#include "process/process.hpp"

#include <fmt/format.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdlib>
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
int socket_to_parent = -1;

}  // namespace

std::pair<Descriptor, Descriptor> make_socket_pair(int type) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0)
    break_run("can't make a pair of sockets: {}", std::strerror(errno));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Process::Process(const std::function<void(int)>& body, bool leads_group) {
  std::signal(SIGCHLD, SIG_DFL);  // If our parent left it ignored, the kernel would discard the exit status.
  auto [ours, theirs] = make_socket_pair(SOCK_STREAM);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) break_run("can't start a process: {}", std::strerror(errno));
  if (leads_group) setpgid(pid_, 0);
  if (pid_ == 0) {
    close(ours.release());
    run_as_child(parent, theirs.get(), body);
  }
  socket_ = std::move(ours);
}

Process::~Process() {
  if (pid_ <= 0) return;
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  wait();
}

ProcessResult Process::finish(std::string earlier) {
  ProcessResult result{.bytes = std::move(earlier)};
  while (read_some(socket(), result.bytes)) {
  }
  result.failure = failure_of(wait(), result.bytes);
  return result;
}

ProcessResult Process::stop(std::string earlier) {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  return finish(std::move(earlier));
}

int Process::wait() {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  while (TEMP_FAILURE_RETRY(waitpid(-pid_, nullptr, 0)) > 0) {
  }
  pid_ = 0;
  return status;
}

ProcessResult run_tool(const Strings& command, const std::string& folder) {
  Process tool([&](int socket) {
    dup2(socket, STDOUT_FILENO);
    dup2(socket, STDERR_FILENO);
    if (chdir(folder.c_str()) != 0) break_run("can't enter {}: {}", folder, std::strerror(errno));
    execute(command[0], command);
  });
  return tool.finish();
}

bool is_on_path(const std::string& program) {
  const auto can_run = [](const std::string& path) { return access(path.c_str(), X_OK) == 0 && !is_folder(path); };
  if (program.find('/') != std::string::npos) return can_run(program);
  const char* folders = std::getenv("PATH");
  return std::ranges::any_of(split(folders != nullptr ? folders : "", ':'),
                             [&](const std::string& folder) { return can_run(join_path(folder, program)); });
}

std::string own_program() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the path's address as a number.
  return has_proc() ? "/proc/self/exe" : reinterpret_cast<const char*>(getauxval(AT_EXECFN));
}

void run_as_child(pid_t parent, int socket, const std::function<void(int)>& body) {
  socket_to_parent = socket;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  try {
    body(socket);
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
  const itimerval off{};
  setitimer(ITIMER_REAL, &off, nullptr);
  if (seconds == 0) return;
  message = fmt::format("timed out after {} s", seconds);
  std::signal(SIGALRM, [](int /*number*/) {
    write_all(socket_to_parent, message);
    _exit(timed_out_status);
  });
  seconds = std::clamp(seconds, 1e-5, 1e8);
  const double whole = std::floor(seconds);
  const itimerval timer{
      .it_interval = {},
      .it_value = {.tv_sec = static_cast<time_t>(whole), .tv_usec = static_cast<suseconds_t>((seconds - whole) * 1e6)}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void abort_process(const std::string& message) {
  if (socket_to_parent >= 0) {
    write_all(socket_to_parent, message);
  } else {
    write_all(STDERR_FILENO, to_text(error_at({}, message)));
  }
  _exit(static_cast<int>(Exit::broke));
}

}  // namespace restep
