#include "harness/link.hpp"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace restep_harness {
namespace {

Mutex asking;
int connection = -1;
ino_t connection_inode = 0;
SocketName copy_socket{};
bool is_forked_copy = false;  // Of the game. What it does is no part of the run.

__attribute__((constructor)) void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] {
    is_forked_copy = is_forked_copy || progress.asked_at >= 0;
    connection_inode = 0;
  });
}

ino_t inode_of(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

// Each process has a connection of its own. It connects again if the game has closed that.
bool connect_to_restep() {
  if (is_forked_copy) return false;
  if (connection_inode != 0 && inode_of(connection) == connection_inode) return true;
  sockaddr_un address{.sun_family = AF_UNIX};
  const char* name = (copy_socket[0] != 0 ? copy_socket : settings().socket).data();
  const std::size_t length = std::strlen(name);
  std::memcpy(address.sun_path + 1, name, length);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (TEMP_FAILURE_RETRY(connect(connection, reinterpret_cast<sockaddr*>(&address), size)) != 0) {
    close(connection);
    return false;
  }
  connection_inode = inode_of(connection);
  return true;
}

bool send_message(const GameMessage& message) {
  return TEMP_FAILURE_RETRY(send(connection, &message, sizeof message, MSG_NOSIGNAL)) > 0;
}

}  // namespace

const HarnessSettings& settings() {
  // Another library's constructor may call a hook before ours has run.
  static const HarnessSettings given = [] {
    HarnessSettings s;
    if (const char* text = std::getenv(harness_variable)) {
      std::sscanf(text, "%31s %llu %lld %lld %d %d", s.socket.data(), &s.seed, &s.picture, &s.date_shift, &s.is_live,
                  &s.pauses);
    }
    return s;
  }();
  return given;
}

GameMessage message_of(GameMessage::Kind kind, const char* text, double value) {
  GameMessage message{
      .kind = kind, .time = progress.time, .steps = progress.steps, .pictures = progress.pictures, .value = value};
  std::strncpy(message.text.data(), text, message.text.size() - 1);
  return message;
}

void tell(const GameMessage& message) {
  const int error = errno;
  if (connect_to_restep()) send_message(message);
  errno = error;
}

void take_over() { is_forked_copy = false; }

void talk_to(const SocketName& name) {
  close(connection);
  copy_socket = name;
  is_forked_copy = false;
}

GameAnswer ask(GameMessage message) {
  // restep answers once it has the frame of the last step, which can't come while that step waits.
  if (progress.is_stepping) --message.steps;
  const int error = errno;
  GameAnswer answer{.value = message.value, .controls = message.controls};
  if (connect_to_restep()) {
    const std::lock_guard lock(asking);
    progress.asked_at = message.time;
    if (!send_message(message) || TEMP_FAILURE_RETRY(recv(connection, &answer, sizeof answer, 0)) <= 0) {
      // restep has all that it wanted.
      std::fflush(nullptr);
      _exit(0);
    }
  }
  errno = error;
  return answer;
}

}  // namespace restep_harness
