// The tap's end of the socket to restep.
#pragma once

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "stream.hpp"

namespace restep_tap {

// RESTEP_TAP holds these, in this order.
struct ChannelSettings {
  int socket = -1;               // Negative if restep didn't start this program.
  unsigned long long inode = 0;  // The socket's. The program may close it, and its number may then be used again.
  int world = -1;                // In the order of creation, from 0. Negative follows the program from one to the next.
  long long frames = 0;          // The program ends after this many.
  int has_other_heap = 0;        // For the second run of `determinism`.
  int watches_callbacks = 0;     // Whether to look at every body after each callback, which a playthrough needs.
  sockaddr_un address{};  // Where restep listens, if a launcher has closed the socket. "@" starts an abstract name.

  static ChannelSettings from_environment() {
    ChannelSettings s;
    const char* text = std::getenv(settings_variable);
    if (text == nullptr || std::sscanf(text, "%d %llu %d %lld %d %d %107[^\n]", &s.socket, &s.inode, &s.world,
                                       &s.frames, &s.has_other_heap, &s.watches_callbacks, s.address.sun_path) < 5)
      s.socket = -1;
    return s;
  }

  bool has_socket() const {
    struct stat status{};
    return fstat(socket, &status) == 0 && status.st_ino == inode;
  }

  // To the socket of that abstract name.
  void move_to(const char* name) {
    if (has_socket()) close(socket);
    socket = -1;
    std::snprintf(address.sun_path, sizeof address.sun_path, "@%s", name);
  }

  // restep sends one byte. Of all the processes and taps that it reaches, the one that reads that byte may write.
  bool claim() {
    char token = 0;
    if (has_socket()) return recv(socket, &token, 1, MSG_DONTWAIT) == 1;
    const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + std::strlen(address.sun_path));
    address.sun_family = AF_UNIX;
    if (address.sun_path[0] == '@') address.sun_path[0] = '\0';
    socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct stat status{};
    if (connect(socket, reinterpret_cast<const sockaddr*>(&address), size) != 0 || fstat(socket, &status) != 0 ||
        TEMP_FAILURE_RETRY(recv(socket, &token, 1, 0)) != 1) {
      close(socket);
      return false;
    }
    inode = status.st_ino;
    return true;
  }
};

// Messages that wait for the end of their frame.
class Outbox {
 public:
  void begin(Message type, std::size_t size) { append(MessageHeader{type, static_cast<std::uint32_t>(size)}); }
  void append(const void* data, std::size_t size) { bytes_.append(static_cast<const char*>(data), size); }
  template <class Value>
  void append(const Value& value) {
    append(&value, sizeof value);
  }
  template <class Value>
  void add(Message type, const Value& value) {
    begin(type, sizeof value);
    append(value);
  }
  void add_unreplayable(const char* text) {
    begin(Message::unreplayable, std::strlen(text));
    append(text, std::strlen(text));
  }

  // False if restep has gone.
  bool send_to(int socket) {
    std::size_t sent = 0;
    while (sent < bytes_.size()) {
      const ssize_t count = send(socket, bytes_.data() + sent, bytes_.size() - sent, MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) break;
      if (count > 0) sent += static_cast<std::size_t>(count);
    }
    const bool is_whole = sent == bytes_.size();
    bytes_.clear();
    return is_whole;
  }

 private:
  std::string bytes_;
};

// Unlike ==, it tells -0 from 0.
template <class Value>
bool same_bits(const Value& a, const Value& b) {
  return std::memcmp(static_cast<const void*>(&a), static_cast<const void*>(&b), sizeof a) == 0;
}

}  // namespace restep_tap
