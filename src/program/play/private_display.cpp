#include "program/play/private_display.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/random.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>

#include "base/io/files.hpp"
#include "base/io/output_file.hpp"

namespace restep {

namespace {

// An Xauthority entry for any address and display: a family, and then four texts, each after its 16-bit length.
std::string new_display_key() {
  using namespace std::string_literals;
  std::string secret(16, '\0');
  if (getentropy(secret.data(), secret.size()) != 0) break_run("can't get random bytes: {}", std::strerror(errno));
  return "\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10"s + secret;
}

// Once it is ready, it writes its display's number to `socket`.
[[noreturn]] void become_xvfb(const std::string& key, Vec screen, int socket) {
  write_file(key, new_display_key());
  dup2(socket, STDOUT_FILENO);
  dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  execute("Xvfb", {"Xvfb", "-displayfd", "1", "-auth", key, "-nolisten", "unix", "-nolisten", "tcp", "-noreset",
                   "-screen", "0", fmt::format("{}x{}x24", screen.x, screen.y)});
}

}  // namespace

GameFolder::GameFolder() {
  const char* folder = std::getenv("TMPDIR");
  path_ = absolute_path(join_path(folder != nullptr && is_folder(folder) ? folder : "/tmp", "restep-XXXXXX"));
  if (mkdtemp(path_.data()) == nullptr)
    break_run("can't make a temporary folder in {}: {}; set TMPDIR", folder_of(path_), std::strerror(errno));
  std::filesystem::create_directory(home());
}

GameFolder::~GameFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

PrivateDisplay::PrivateDisplay(const GameFolder& folder, const ProgramSpec& program)
    : server_([&](int socket) { become_xvfb(folder.display_key(), program.screen, socket); }) {
  std::string line;
  while (!line.ends_with('\n') && read_some(server_.socket(), line)) continue;
  const std::optional<double> number = parse_number(trim(line));
  if (!number)
    refuse(program.at,
           "this program opens a window, so it needs Xvfb, which didn't start; on Debian, install xvfb and "
           "libgl1-mesa-dri");
  number_ = static_cast<int>(*number);
}

}  // namespace restep
