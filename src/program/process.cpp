#include "program/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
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

namespace restep {

namespace {

bool programs_are_allowed = false;

struct Ending {
  int status = 0;
  int strays = 0;
};

// Returns only if it can't.
void become_program(const ProgramSpec& program, const Launch& launch, const LaunchOptions& options, int data) {
  for (const auto& [name, value] : launch.environment) {
    if (value) {
      setenv(name.c_str(), value->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
  if (options.is_quiet) dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  dup2(program.table ? data : STDERR_FILENO, STDOUT_FILENO);
  if (!program.table) fcntl(data, F_SETFD, 0);
  if (!options.is_interactive) dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  std::vector<const char*> words;
  for (const std::string& word : launch.command) words.push_back(word.c_str());
  words.push_back(nullptr);
  if (launch.folder.empty() || chdir(launch.folder.c_str()) == 0) execvp(words[0], const_cast<char**>(words.data()));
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
[[noreturn]] void supervise(pid_t program, int control, const GameFolder* folder) {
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
  for (pid_t ended = 0; ended >= 0 && ended != program;) {
    // Orphans are reaped too.
    ended = waitpid(-1, &ending.status, WNOHANG);
    if (ended != 0 || ppoll(&watch, 1, nullptr, &waiting) <= 0) continue;
    kill(program, SIGKILL);
    waitpid(program, nullptr, 0);
    ending.status = 0;
    break;
  }
  ending.strays = end_descendants();
  std::error_code ignored;
  if (folder != nullptr) std::filesystem::remove_all(folder->path(), ignored);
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

ProgramProcess::ProgramProcess(const Scene& scene, const LaunchOptions& options, LaunchChannels channels,
                               ProgramCopier* copier)
    : copier_(copier), listener_(SOCK_STREAM) {
  if (copier != nullptr) {
    copier->start_copy(channels.harness_name, listener_.name());
    return;
  }
  const ProgramSpec& program = *scene.program;
  if (!program.folder) refuse(program.at, "a scene that is stored in a trace or a snapshot never starts its program");
  if (!programs_are_allowed)
    refuse(program.at, "this scene starts a program, which restep does only with --allow-programs");
  auto [data, their_data] = make_ends(program.table);
  auto [control, their_control] = make_ends(false);
  auto [errors, their_errors] = make_ends(true);
  if (!program.table) {
    constexpr int room = 4 << 20;  // So that the program seldom waits for us.
    setsockopt(their_data.get(), SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
    write_all(data.get(), "!");
  }
  channels.tap_socket = their_data.get();
  channels.tap_name = listener_.name();
  launch_.emplace(scene, options, channels);
  std::signal(SIGCHLD, SIG_DFL);
  supervisor_ = fork();
  if (supervisor_ < 0) break_run("can't start a process: {}", std::strerror(errno));
  if (supervisor_ == 0) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t child = fork();
    if (child > 0) supervise(child, their_control.get(), channels.folder);
    if (child == 0) become_program(program, *launch_, options, their_data.get());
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

bool ProgramProcess::read(std::string& bytes, const std::vector<int>& others) {
  std::vector<pollfd> watched;
  for (const int descriptor : {data_.get(), listener_.descriptor(), supervisor_ > 0 ? control_.get() : -1})
    watched.push_back({.fd = descriptor, .events = POLLIN, .revents = 0});
  for (const int descriptor : others) watched.push_back({.fd = descriptor, .events = POLLIN, .revents = 0});
  constexpr int moment = 50;
  poll(watched.data(), watched.size(), is_running() ? moment : 0);
  if (watched[0].revents != 0) {
    if (read_some(data_.get(), bytes)) {
      has_data_ = true;
    } else {
      data_ = Descriptor();
      if (copier_ != nullptr) stop(1);
    }
    return true;
  }
  if (!is_running()) return false;
  if (watched[1].revents != 0) {
    Descriptor caller = listener_.accept();
    if (!has_data_ && send(caller.get(), "!", 1, MSG_NOSIGNAL) == 1) data_ = std::move(caller);
  } else if (watched[2].revents != 0) {
    stop(0);
  }
  return true;
}

void ProgramProcess::let_go(std::string& bytes) {
  ensure(copier_ != nullptr, "only a running copy can be let go");
  while (is_readable(data_, 0) && read_some(data_.get(), bytes)) continue;
  data_ = Descriptor();
  copier_->keep_copy();
  copier_ = nullptr;
}

void ProgramProcess::stop(double grace) {
  if (!is_running()) return;
  Ending ending;
  if (copier_ != nullptr) {
    ending.status = copier_->end_copy(grace);
    copier_ = nullptr;
  } else {
    is_readable(control_, static_cast<int>(grace * 1000));
    shutdown(control_.get(), SHUT_WR);
    TEMP_FAILURE_RETRY(recv(control_.get(), &ending, sizeof ending, MSG_WAITALL));
    TEMP_FAILURE_RETRY(waitpid(supervisor_, nullptr, 0));
    supervisor_ = 0;
  }
  strays_ = ending.strays;
  if (WIFSIGNALED(ending.status)) {
    failure_ = fmt::format("crashed: {}", strsignal(WTERMSIG(ending.status)));
  } else if (WEXITSTATUS(ending.status) != 0) {
    failure_ = fmt::format("exited with status {}", WEXITSTATUS(ending.status));
  }
}

}  // namespace restep
