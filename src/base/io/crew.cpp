#include "base/io/crew.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <exception>
#include <new>
#include <optional>
#include <utility>

#include "base/io/process_pool.hpp"

namespace restep {

namespace {

void send_message(int socket, std::string_view message) {
  const std::size_t size = message.size();
  write_all(socket, std::string(reinterpret_cast<const char*>(&size), sizeof size).append(message));
}

bool receive_bytes(int socket, char* data, std::size_t size) {
  while (size > 0) {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket, data, size, MSG_WAITALL));
    if (count <= 0) return false;
    data += count;
    size -= static_cast<std::size_t>(count);
  }
  return true;
}

std::optional<std::string> receive_message(int socket) {
  std::size_t size = 0;
  if (!receive_bytes(socket, reinterpret_cast<char*>(&size), sizeof size)) return std::nullopt;
  std::string message(size, '\0');
  return receive_bytes(socket, message.data(), size) ? std::optional(std::move(message)) : std::nullopt;
}

}  // namespace

Crew::Crew(int processes, Serve serve) : serve_(std::move(serve)) {
  void* shared = mmap(nullptr, sizeof *counter_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();
  counter_ = new (shared) std::atomic<std::size_t>(0);
  for (int i = 1; i < processes; ++i) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;  // Fewer will do.
    Descriptor ours(ends[0]);
    const Descriptor theirs(ends[1]);
    const pid_t pid = fork();
    if (pid < 0) return;
    if (pid > 0) {
      others_.emplace_back(pid, std::move(ours));
      continue;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ours.release());
    try {
      while (const auto request = receive_message(theirs.get())) send_message(theirs.get(), serve_(*request, *this));
    } catch (const std::exception& error) {
      abort_process(error.what());
    }
    _exit(0);
  }
}

Crew::~Crew() {
  for (const auto& other : others_) kill(other.first, SIGKILL);
  for (const auto& other : others_) waitpid(other.first, nullptr, 0);
  munmap(counter_, sizeof *counter_);
}

Strings Crew::run_round(const std::string& request) {
  *counter_ = 0;
  for (const auto& other : others_) send_message(other.second.get(), request);
  Strings answers{serve_(request, *this)};
  for (const auto& other : others_) {
    std::optional<std::string> answer = receive_message(other.second.get());
    if (!answer) break_run("a worker process crashed, or was killed for lack of memory");
    answers.push_back(std::move(*answer));
  }
  return answers;
}

}  // namespace restep
