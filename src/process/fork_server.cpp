#include "process/fork_server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <span>
#include <utility>

#include "base/hash.hpp"

namespace restep {

namespace {

// A request is one message on the server's standard input, with open files attached. The first carries the job and
// its result, and the second the wait status. Its text is the number that each file has in the sender.
struct ForkRequest {
  static constexpr std::size_t job_file = 0;
  static constexpr std::size_t status_file = 1;
  static constexpr std::size_t most_files = 8;

  ForkRequest() = default;
  ForkRequest(const ForkRequest&) = delete;
  ForkRequest& operator=(const ForkRequest&) = delete;

  bool send(int socket, std::span<const int> files) {
    ensure(files.size() <= most_files, "a job has too many files");
    std::ranges::copy(files, numbers.begin());
    text.iov_len = files.size_bytes();
    message.msg_controllen = CMSG_SPACE(files.size_bytes());
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(files.size_bytes());
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), files.data(), files.size_bytes());
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) > 0;
  }

  // Empty at the end, or if some of the files couldn't be opened here.
  std::vector<Descriptor> receive(int socket) {
    const ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &message, 0));
    const cmsghdr* header = size > 0 ? CMSG_FIRSTHDR(&message) : nullptr;
    if (header == nullptr || (message.msg_flags & MSG_CTRUNC) != 0) return {};
    std::vector<int> files((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    std::memcpy(files.data(), CMSG_DATA(header), files.size() * sizeof(int));
    return std::vector<Descriptor>(files.begin(), files.end());
  }

  std::array<int, most_files> numbers{};
  iovec text{.iov_base = numbers.data(), .iov_len = sizeof numbers};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof numbers)> attached{};
  msghdr message{.msg_iov = &text, .msg_iovlen = 1, .msg_control = attached.data(), .msg_controllen = attached.size()};
};

std::string read_to_end(int descriptor) {
  std::string bytes;
  while (read_some(descriptor, bytes)) {
  }
  return bytes;
}

// Gives each file its number in the sender. First each moves out of the way of the others, to the lowest number that
// it can, since the sender's may be close to the limit.
bool renumber(std::vector<Descriptor> files, std::span<const int> numbers) {
  numbers = numbers.first(files.size());
  for (Descriptor& file : files) {
    for (int lowest = 0; std::ranges::count(numbers, file.get()) != 0; lowest = file.get() + 1)
      file = Descriptor(fcntl(file.get(), F_DUPFD, lowest));
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (dup2(files[i].get(), numbers[i]) < 0) return false;
  }
  return true;
}

using StatusSockets = std::map<pid_t, Descriptor>;

bool start_requested_job(StatusSockets& running, const std::function<std::string(const std::string&)>& work) {
  ForkRequest request;
  std::vector<Descriptor> files = request.receive(STDIN_FILENO);
  if (files.size() <= ForkRequest::status_file) return false;
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid == 0) {
    running.clear();
    if (!renumber(std::move(files), request.numbers)) _exit(static_cast<int>(Exit::broke));
    close(request.numbers[ForkRequest::status_file]);
    run_as_child(parent, request.numbers[ForkRequest::job_file],
                 [&](int socket) { write_all(socket, work(read_to_end(socket))); });
  }
  if (pid > 0) running[pid] = std::move(files[ForkRequest::status_file]);
  return true;
}

void report_ended_jobs(StatusSockets& running, int signals) {
  std::string ignored;
  read_some(signals, ignored);
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0; running.erase(pid))
    write_all(running[pid].get(), bytes_of<int>({&status, 1}));
}

}  // namespace

// In a process group of its own, so that Ctrl-C reaches us alone, and doesn't show as a failed job.
ForkServer::ForkServer(const Strings& arguments, const Strings& environment)
    : requests_(make_socket_pair(SOCK_SEQPACKET)),
      server_(
          [&](int /*socket*/) {
            dup2(requests_.second.get(), STDIN_FILENO);
            for (const std::string& entry : environment) putenv(const_cast<char*>(entry.c_str()));
            Strings command = arguments;
            command.insert(command.begin(), "restep");
            execute(own_program(), command);
          },
          true) {
  requests_.second = Descriptor();
}

// It ends its jobs and waits for them, so that none is left behind.
ForkServer::~ForkServer() {
  shutdown(requests_.first.get(), SHUT_WR);
  server_.finish();
}

ProcessResult ForkServer::run(std::string_view job, const std::vector<int>& files) const {
  auto [channel, their_channel] = make_socket_pair(SOCK_STREAM);
  auto [status, their_status] = make_socket_pair(SOCK_STREAM);
  std::vector<int> attached{their_channel.get(), their_status.get()};
  attached.insert(attached.end(), files.begin(), files.end());
  if (!ForkRequest().send(requests_.first.get(), attached))
    return {.failure = fmt::format("couldn't be started: {}", std::strerror(errno))};
  their_channel = Descriptor();
  their_status = Descriptor();
  write_all(channel.get(), job);
  shutdown(channel.get(), SHUT_WR);
  ProcessResult result{.bytes = read_to_end(channel.get())};
  const std::string ending = read_to_end(status.get());
  int wait_status = 0;
  if (ending.size() != sizeof wait_status)
    return {.failure = "couldn't be started: too many files or processes are open, or its server was killed"};
  std::memcpy(&wait_status, ending.data(), sizeof wait_status);
  result.failure = failure_of(wait_status, result.bytes);
  return result;
}

void serve_forks(const std::function<std::string(const std::string&)>& work) {
  sigset_t ended{};
  sigemptyset(&ended);
  sigaddset(&ended, SIGCHLD);
  sigprocmask(SIG_BLOCK, &ended, nullptr);
  const Descriptor signals(signalfd(-1, &ended, 0));
  if (signals.get() < 0) break_run("can't wait for processes: {}", std::strerror(errno));
  StatusSockets running;
  for (bool is_open = true; is_open;) {
    std::vector<pollfd> watched{{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = signals.get(), .events = POLLIN}};
    for (const auto& job : running) watched.push_back({.fd = job.second.get(), .events = POLLIN});
    poll(watched.data(), watched.size(), -1);
    // A status socket is ready only when the caller has gone.
    for (auto watch = watched.begin() + 2; const auto& job : running) {
      if (watch++->revents != 0) kill(job.first, SIGKILL);
    }
    if (watched[1].revents != 0) report_ended_jobs(running, signals.get());
    if (watched[0].revents != 0) is_open = start_requested_job(running, work);
  }
  for (const auto& job : running) {
    kill(job.first, SIGKILL);
    waitpid(job.first, nullptr, 0);
  }
}

}  // namespace restep
