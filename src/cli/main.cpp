#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <new>

#include "base/io/output_file.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"

int main(int count, char** arguments) {
  using namespace restep;
  // A write that fails is reported by name, not by a signal.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // With a standard stream closed, the next file to be opened would take its number, and get the text meant for it.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  // Box2D frees and allocates its large buffers at every step, and glibc would return them to the kernel each time.
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  Exit exit = Exit::broke;
  try {
    exit = dispatch({arguments + 1, arguments + count});
  } catch (const Error& error) {
    print_diagnostics(error.diagnostics);
    exit = error.exit;

  } catch (const std::bad_alloc&) {
    print_stderr("restep: error: out of memory\n");
  } catch (const std::exception& error) {
    print_diagnostics({error_at({}, error.what())});
  }
  return static_cast<int>(exit);
}
