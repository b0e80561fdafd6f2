#include "program/listener.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstring>

namespace restep {

Listener::Listener(int type) : socket_(socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  // Given no name, the kernel picks a free one.
  if (bind(socket_.get(), generic, sizeof address.sun_family) != 0 || listen(socket_.get(), SOMAXCONN) != 0 ||
      getsockname(socket_.get(), generic, &size) != 0)
    break_run("can't make a socket: {}", std::strerror(errno));
  name_.assign(address.sun_path + 1, size - offsetof(sockaddr_un, sun_path) - 1);
}

Descriptor Listener::accept() const {
  // An `accept4` that finds nobody costs several times as much, and this is called at each frame.
  pollfd watch{.fd = socket_.get(), .events = POLLIN, .revents = 0};
  if (poll(&watch, 1, 0) <= 0) return Descriptor();
  Descriptor connection(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid())
    return Descriptor();
  return connection;
}

}  // namespace restep
