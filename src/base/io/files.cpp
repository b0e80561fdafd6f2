#include "base/io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <set>

#include "base/hash.hpp"
#include "base/io/compression.hpp"
#include "base/io/encoding.hpp"

namespace restep {

namespace fs = std::filesystem;

namespace {

// Until the descriptor is ready, or `milliseconds` have passed. -1 waits for ever.
void wait_for(int descriptor, short events, int milliseconds = -1) {
  pollfd watched{.fd = descriptor, .events = events, .revents = 0};
  TEMP_FAILURE_RETRY(poll(&watched, 1, milliseconds));
}

Descriptor open_unbuffered(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe that never gets a writer would hang.
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file.get() < 0) refuse_file(path, "can't read this file: {}", std::strerror(errno));
  fcntl(file.get(), F_SETFL, 0);
  return file;
}

ScratchFile copy_of_pipe(const std::string& path) {
  constexpr int writer_wait_seconds = 5;
  constexpr std::uint64_t most_bytes = std::uint64_t{2} << 30;
  const std::optional<int> inherited = path == "-" ? STDIN_FILENO : descriptor_named_by(path);
  const Descriptor pipe = inherited ? Descriptor(dup(*inherited)) : open_unbuffered(path);
  // A named pipe reads as empty until its writer has opened it. Once there is a writer, reading waits for it.
  wait_for(pipe.get(), POLLIN, 1000 * writer_wait_seconds);
  ScratchFile copy;
  for (std::string bytes; read_some(pipe.get(), bytes); bytes.clear()) {
    copy.write(bytes);
    if (copy.size() > most_bytes) refuse_file(path, "this pipe holds more than the limit of {} GiB", most_bytes >> 30);
  }
  if (errno != 0) refuse_file(path, "can't read this pipe: {}", std::strerror(errno));
  if (copy.size() == 0) {
    refuse_file(path, "this pipe is empty: its writer sent nothing, or didn't open it within {} s",
                writer_wait_seconds);
  }
  return copy;
}

std::optional<int> descriptor_spelled(const std::string& path) {
  const Strings streams{"/dev/stdin", "/dev/stdout", "/dev/stderr"};
  if (const auto found = std::ranges::find(streams, path); found != streams.end())
    return static_cast<int>(found - streams.begin());
  if (folder_of(path) != "/dev/fd" && folder_of(path) != "/proc/self/fd") return std::nullopt;
  const double number = parse_number(name_of(path)).value_or(-1);
  return number >= 0 && number < 1e9 ? std::optional(static_cast<int>(number)) : std::nullopt;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR && errno != EAGAIN) return false;
    // Some CI runners hand out pipes that don't block.
    if (written < 0 && errno == EAGAIN) wait_for(descriptor, POLLOUT);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

bool read_some(int descriptor, std::string& bytes) {
  std::array<char, 16384> buffer;
  ssize_t got = 0;
  while ((got = TEMP_FAILURE_RETRY(::read(descriptor, buffer.data(), buffer.size()))) < 0 && errno == EAGAIN)
    wait_for(descriptor, POLLIN);
  if (got == 0) errno = 0;
  if (got > 0) bytes.append(buffer.data(), static_cast<std::size_t>(got));
  return got > 0;
}

Descriptor open_for_reading(const std::string& path) {
  if (is_folder(path)) refuse_file(path, "this is a folder, and a file is needed here");
  if (!is_pipe(path)) return open_unbuffered(path);
  static std::map<std::string, ScratchFile> copies;
  if (!copies.contains(path)) copies.emplace(path, copy_of_pipe(path));
  return open_unbuffered(copies.at(path).path());
}

std::string read_at(int descriptor, std::uint64_t offset, std::size_t size) {
  constexpr std::size_t stride = std::size_t{1} << 22;  // So that a false size can't take all memory.
  std::string bytes;
  for (ssize_t got = 1; got > 0 && bytes.size() < size;) {
    const std::size_t have = bytes.size();
    bytes.resize(have + std::min(stride, size - have));
    got = pread(descriptor, bytes.data() + have, bytes.size() - have, static_cast<off_t>(offset + have));
    bytes.resize(have + static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  }
  return bytes;
}

std::string read_file(const std::string& path, std::size_t most) {
  const Descriptor file = open_for_reading(path);
  const auto refuse_above_limit = [&](std::size_t size) {
    if (size > most) refuse_file(path, "this file is larger than the limit of {} MiB", most >> 20);
  };
  struct stat status{};
  fstat(file.get(), &status);
  refuse_above_limit(static_cast<std::size_t>(status.st_size));
  std::string bytes;
  bytes.reserve(static_cast<std::size_t>(status.st_size));
  while (read_some(file.get(), bytes)) refuse_above_limit(bytes.size());
  if (errno != 0) refuse_file(path, "can't read this file: {}", std::strerror(errno));
  return bytes;
}

SourceFile read_text_file(const std::string& path, std::size_t most) {
  return {
      .name = name_of(path), .path = path, .text = decode_text(decompressed(read_file(path, most), path, most), path)};
}

bool has_proc() {
  static const bool mounted = path_exists("/proc/self/fd");
  return mounted;
}

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && is_folder(folder) ? absolute_path(folder) : "/tmp";
}

ScratchFile::ScratchFile() {
  std::string name = join_path(temporary_folder(), "restep-XXXXXX");
  file_ = Descriptor(mkstemp(name.data()));
  if (file_.get() < 0)
    break_run("can't make a temporary file in {}: {}; set TMPDIR", folder_of(name), std::strerror(errno));
  name_.reset(new std::string(name), [](const std::string* own) {
    unlink(own->c_str());
    delete own;
  });
  if (has_proc()) name_.reset();
}

void ScratchFile::write(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) break_run("can't write a temporary file: {}; set TMPDIR", std::strerror(errno));
  size_ += bytes.size();
}

std::string ScratchFile::path() const { return name_ ? *name_ : fmt::format("/proc/self/fd/{}", file_.get()); }

bool path_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool is_folder(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_regular_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool is_link(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
}

bool is_pipe(const std::string& path) {
  struct stat status{};
  return path == "-" || (stat(path.c_str(), &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

std::string follow_links(const std::string& path) {
  constexpr int most_links = 40;  // As in the kernel.
  std::string end = path;
  for (int links = 0; links < most_links && !descriptor_spelled(end) && is_link(end); ++links)
    end = fs::path(end).parent_path() / fs::read_symlink(end);
  return end;
}

std::optional<int> descriptor_named_by(const std::string& path) { return descriptor_spelled(follow_links(path)); }

void remove_file(const std::string& path) {
  if (path_exists(path) && unlink(path.c_str()) != 0) break_run("can't remove {}: {}", path, std::strerror(errno));
}

Strings list_folder(const std::string& path) {
  Strings names;
  std::error_code error;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator(); entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error) refuse_file(path, "can't read this folder: {}", error.message());
  if (access(path.c_str(), X_OK) != 0) refuse_file(path, "can't enter this folder: {}", std::strerror(errno));
  std::ranges::sort(names);
  return names;
}

std::string normal_path(const std::string& path) {
  std::string normal = fs::path(path).lexically_normal();
  if (normal.size() > 1 && normal.ends_with('/')) normal.pop_back();
  return normal;
}

std::string absolute_path(const std::string& path) { return normal_path(fs::current_path() / path); }

std::string relative_path(const std::string& path, const std::string& base) {
  return fs::path(absolute_path(path)).lexically_relative(absolute_path(base));
}

std::string join_path(const std::string& folder, const std::string& name) { return fs::path(folder) / name; }

std::string folder_of(const std::string& path) { return fs::path(path).parent_path(); }

std::string name_of(const std::string& path) { return fs::path(path).filename(); }

std::string extension_of(const std::string& path) { return lower(fs::path(path).extension().string()); }

std::string without_extension(const std::string& path) { return fs::path(path).replace_extension(); }

std::string safe_file_name(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string name;
  for (const char c : lower(text.substr(0, longest))) {
    const bool is_safe =
        is_digit(c) || (c >= 'a' && c <= 'z') || std::string_view("._=,+-").find(c) != std::string_view::npos;
    if (is_safe || !name.ends_with('_')) name += is_safe ? c : '_';
  }
  const bool is_whole = name == text && !name.empty() && !name.ends_with('.');
  return is_whole ? name : name + "~" + hex(hash_text(text)).substr(0, 12);
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::current_path() / path, error);
  return error ? absolute_path(path) : real.string();
}

void check_outputs(const Strings& outputs, const Strings& inputs) {
  std::set<std::string> taken;
  for (const std::string& output : outputs) {
    if (output.empty() || output == "/dev/null") continue;
    if (output == "-") {
      if (!taken.insert(output).second) refuse("only one output can go to standard output");
      continue;
    }
    if (!taken.insert(real_path(follow_links(output))).second)
      refuse_file(output, "this file is named for two outputs");
    if (!path_exists(output)) continue;
    for (const std::string& input : inputs) {
      std::error_code error;
      if (fs::equivalent(input, output, error))
        refuse_file(output, "this would overwrite an input; choose another name");
    }
  }
}

}  // namespace restep
