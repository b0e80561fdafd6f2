#include "program/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>
#include <vector>

#include "process/process.hpp"
#include "tap/stream.hpp"

namespace restep {

namespace {

bool programs_are_allowed = false;

struct Ending {
  int status = 0;
  int strays = 0;
};

// Beside the program in a build folder, and under its prefix once installed.
std::string find_tap() {
  const std::string self = real_path(own_program());
  for (const std::string& prefix : {folder_of(self), folder_of(folder_of(self))}) {
    std::string path = join_path(prefix, "lib/restep/librestep_tap.so");
    if (path_exists(path)) return path;
  }
  return {};
}

void prepend(const char* variable, const std::string& value) {
  const char* old = std::getenv(variable);
  setenv(variable, (old != nullptr && *old != '\0' ? value + ":" + old : value).c_str(), 1);
}

void prepare_environment(const ProgramSpec& program, const LaunchOptions& options, const std::string& tap, int data) {
  struct stat socket{};
  fstat(data, &socket);
  const std::string settings = fmt::format("{} {} {} {} {}", program.table ? -1 : data, socket.st_ino,
                                           program.world.value_or(-1), options.frames, options.scatters_heap ? 1 : 0);
  setenv(restep_tap::settings_variable, settings.c_str(), 1);
  if (options.scatters_heap) setenv("MALLOC_PERTURB_", "165", 1);
  if (tap.empty() || (program.table && !options.scatters_heap)) return;
  // LD_PRELOAD splits at spaces.
  const bool has_space = tap.find(' ') != std::string::npos;
  if (has_space) prepend("LD_LIBRARY_PATH", folder_of(tap));
  prepend("LD_PRELOAD", has_space ? name_of(tap) : tap);
  prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

// Returns only if it can't.
void become_program(const ProgramSpec& program, const LaunchOptions& options, int data) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
  dup2(program.table ? data : STDERR_FILENO, STDOUT_FILENO);
  if (!program.table) fcntl(data, F_SETFD, 0);
  if (!options.is_interactive) dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  std::vector<const char*> words;
  for (const std::string& word : program.command) words.push_back(word.c_str());
  words.push_back(nullptr);
  const std::string folder = program.folder.value_or("");
  if (folder.empty() || chdir(folder.c_str()) == 0) execvp(words[0], const_cast<char**>(words.data()));
}

std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", error)) {
    const std::string name = entry.path().filename();
    std::string line;
    if (!is_digit(name[0]) || !std::getline(std::ifstream(entry.path() / "stat"), line)) continue;
    // "PID (NAME) STATE PARENT ...", where NAME may hold anything.
    const Strings fields = split(line.substr(line.rfind(')') + 1), ' ');
    if (fields.size() > 2 && fields[2] == std::to_string(getpid())) children.push_back(std::stoi(name));
  }
  return children;
}

// Orphans come to this process, even those that left their session. Returns how many there were.
int end_descendants() {
  int count = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended > 0) continue;
    const std::vector<pid_t> children = own_children();
    if (children.empty()) break;
    for (const pid_t child : children) kill(child, SIGKILL);
    for (const pid_t child : children) count += waitpid(child, nullptr, 0) == child ? 1 : 0;
  }
  return count;
}

// Waits until the program ends or restep closes `control`. It leaves restep's process group, so that it outlives
// whatever ends that group. The program stays there, and so keeps the terminal.
[[noreturn]] void supervise(pid_t program, int control) {
  setpgid(0, 0);
  dup2(control, STDIN_FILENO);
  close_range(STDOUT_FILENO, ~0U, 0);
  sigset_t blocked;
  sigset_t waiting;
  sigfillset(&blocked);
  sigfillset(&waiting);
  sigdelset(&waiting, SIGCHLD);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  std::signal(SIGCHLD, [](int /*number*/) {});
  Ending ending;
  pollfd watch{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
  while (waitpid(program, &ending.status, WNOHANG) == 0) {
    if (ppoll(&watch, 1, nullptr, &waiting) <= 0) continue;
    kill(program, SIGKILL);
    waitpid(program, nullptr, 0);
    break;
  }
  ending.strays = end_descendants();
  send(STDIN_FILENO, &ending, sizeof ending, MSG_NOSIGNAL);
  _exit(0);
}

std::pair<Descriptor, Descriptor> make_ends(bool is_pipe) {
  std::array<int, 2> ends{};
  if ((is_pipe ? pipe2(ends.data(), O_CLOEXEC) : socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())) != 0)
    break_run("can't make a pipe: {}", std::strerror(errno));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool is_readable(const Descriptor& descriptor, int milliseconds) {
  pollfd watch{.fd = descriptor.get(), .events = POLLIN, .revents = 0};
  return poll(&watch, 1, milliseconds) > 0;
}

}  // namespace

void allow_programs() { programs_are_allowed = true; }
bool are_programs_allowed() { return programs_are_allowed; }

ProgramProcess::ProgramProcess(const ProgramSpec& program, const LaunchOptions& options) {
  if (!program.folder) refuse(program.at, "a scene that is stored in a trace or a snapshot never starts its program");
  if (!programs_are_allowed)
    refuse(program.at, "this scene starts a program, which restep does only with --allow-programs");
  const std::string tap = find_tap();
  if (tap.empty() && !program.table) break_run("lib/restep/librestep_tap.so is missing; install restep again");
  auto [data, their_data] = make_ends(program.table);
  auto [control, their_control] = make_ends(false);
  auto [errors, their_errors] = make_ends(true);
  if (!program.table) {
    constexpr int room = 4 << 20;  // So that the program seldom waits for us.
    setsockopt(their_data.get(), SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
    write_all(data.get(), "!");
  }
  std::signal(SIGCHLD, SIG_DFL);
  supervisor_ = fork();
  if (supervisor_ < 0) break_run("can't start a process: {}", std::strerror(errno));
  if (supervisor_ == 0) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prepare_environment(program, options, tap, their_data.get());
    const pid_t child = fork();
    if (child > 0) supervise(child, their_control.get());
    if (child == 0) become_program(program, options, their_data.get());
    write_all(their_errors.get(), std::strerror(errno));
    _exit(1);
  }
  data_ = std::move(data);
  control_ = std::move(control);
  close(their_errors.release());
  close(their_control.release());
  if (std::string reason; read_some(errors.get(), reason)) {
    stop(0);
    const std::string& name = program.command[0];
    const bool is_here = name.find('/') == std::string::npos && path_exists(join_path(*program.folder, name));
    const bool is_elsewhere =
        name.find('/') != std::string::npos && name[0] != '/' && !program.folder->empty() && *program.folder != ".";
    refuse(program.at, "can't start `{}`: {}{}", name, reason,
           is_here        ? fmt::format("; did you mean `./{}`?", name)
           : is_elsewhere ? fmt::format("; the path starts from the scene's folder, {}", *program.folder)
                          : "");
  }
}

bool ProgramProcess::read(std::string& bytes) {
  constexpr int moment = 50;
  if (data_.get() >= 0 && is_readable(data_, supervisor_ > 0 ? moment : 0)) {
    if (!read_some(data_.get(), bytes)) data_ = Descriptor();
    return true;
  }
  if (supervisor_ <= 0) return false;
  if (is_readable(control_, data_.get() >= 0 ? 0 : moment)) stop(0);
  return true;
}

void ProgramProcess::stop(double grace) {
  if (supervisor_ <= 0) return;
  is_readable(control_, static_cast<int>(grace * 1000));
  shutdown(control_.get(), SHUT_WR);
  Ending ending;
  TEMP_FAILURE_RETRY(recv(control_.get(), &ending, sizeof ending, MSG_WAITALL));
  TEMP_FAILURE_RETRY(waitpid(supervisor_, nullptr, 0));
  supervisor_ = 0;
  strays_ = ending.strays;
  if (WIFSIGNALED(ending.status)) {
    failure_ = fmt::format("crashed: {}", strsignal(WTERMSIG(ending.status)));
  } else if (WEXITSTATUS(ending.status) != 0) {
    failure_ = fmt::format("exited with status {}", WEXITSTATUS(ending.status));
  }
}

}  // namespace restep
