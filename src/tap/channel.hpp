// The tap's end of the socket to restep.
#pragma once

#include <sys/socket.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "stream.hpp"

namespace restep_tap {

struct ChannelSettings {
  int socket = -1;               // Negative if restep didn't start this program.
  unsigned long long inode = 0;  // The socket's. A launcher may have closed it, and its number may be in use again.
  int world = -1;                // In the order of creation, from 0. Negative is the first that steps.
  long long frames = 0;          // The program ends after this many.
  int scatter = 0;               // Whether to shuffle the heap first.

  static ChannelSettings from_environment() {
    ChannelSettings s;
    const char* text = std::getenv(settings_variable);
    if (text == nullptr ||
        std::sscanf(text, "%d %llu %d %lld %d", &s.socket, &s.inode, &s.world, &s.frames, &s.scatter) != 5)
      s.socket = -1;
    return s;
  }

  // restep sends one byte. Of all the processes and taps that share the socket, the one that reads it may write.
  bool claim() const {
    struct stat status{};
    char token = 0;
    return fstat(socket, &status) == 0 && status.st_ino == inode && recv(socket, &token, 1, MSG_DONTWAIT) == 1;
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
  void add_trouble(const char* text) {
    begin(Message::trouble, std::strlen(text));
    append(text, std::strlen(text));
  }

  // False if restep has gone. The program's `errno` stays as it was.
  bool send_to(int socket) {
    const int error = errno;
    std::size_t sent = 0;
    while (sent < bytes_.size()) {
      const ssize_t count = send(socket, bytes_.data() + sent, bytes_.size() - sent, MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) break;
      if (count > 0) sent += static_cast<std::size_t>(count);
    }
    errno = error;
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
