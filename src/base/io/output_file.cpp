#include "base/io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <optional>
#include <utility>

namespace restep {

namespace {

constexpr std::size_t output_buffer_size = std::size_t{1} << 16;

std::string temporary_name(const std::string& target) {
  static int made = 0;
  return join_path(folder_of(target), fmt::format(".restep-{}-{}.tmp", getpid(), ++made));
}

}  // namespace

OutputFile::OutputFile(std::string path, Durability durability)
    : path_(std::move(path)), compressor_(Compressor::for_path(path_)), durability_(durability) {
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (const std::optional<int> inherited = path_ == "-" ? STDOUT_FILENO : descriptor_named_by(path_)) {
    // Not opened again by name, or `2>>log` would be replaced and not appended to.
    file_ = Descriptor(dup(*inherited));
  } else if (exists && !S_ISREG(old.st_mode)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    if (exists && access(path_.c_str(), W_OK) != 0) fail();
    target_ = real_path(follow_links(path_));
    if (is_link(target_)) break_run("can't write {}: its symbolic links form a loop", path_);
    std::error_code error;
    std::filesystem::create_directories(folder_of(target_), error);
    if (error) break_run("can't write {}: {}", path_, error.message());
    if (has_proc()) file_ = Descriptor(open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    if (file_.get() < 0) {  // Not every file system has unnamed files.
      temporary_ = temporary_name(target_);
      file_ = Descriptor(open(temporary_.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666));
    }
    if (exists && file_.get() >= 0) fchmod(file_.get(), old.st_mode & 0777U);
  }
  if (file_.get() < 0) fail();
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > output_buffer_size) flush();
  if (bytes.size() > output_buffer_size) {
    send(bytes);
  } else {
    buffer_ += bytes;
  }
}

void OutputFile::overwrite(std::uint64_t offset, std::string_view bytes) {
  flush();
  if (pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes)) fail();
}

void OutputFile::commit() {
  flush();
  send({}, true);
  if (target_.empty()) return;
  if (durability_ == Durability::synced && fsync(file_.get()) != 0 && errno != EINVAL) fail();
  // An interrupt between the link and the rename would leave a stray file.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  const bool placed = rename_into_place();
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (!placed) fail();
  temporary_.clear();
  if (durability_ == Durability::cached) return;
  // The new name is part of the folder. Some file systems can't sync one, and say EINVAL.
  const Descriptor folder(open(folder_of(target_).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.get() >= 0 && fsync(folder.get()) != 0 && errno != EINVAL) fail();
}

bool OutputFile::rename_into_place() {
  if (temporary_.empty()) {
    temporary_ = temporary_name(target_);
    const std::string self = fmt::format("/proc/self/fd/{}", file_.get());
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) return false;
  }
  // A network file system may report a failed write only when the file is closed.
  return close(file_.release()) == 0 && rename(temporary_.c_str(), target_.c_str()) == 0;
}

void OutputFile::flush() {
  send(buffer_);
  buffer_.clear();
}

void OutputFile::send(std::string_view bytes, bool is_last) {
  if (has_lost_reader_ ||
      write_all(file_.get(), compressor_ ? std::string_view(compressor_->add(bytes, is_last)) : bytes))
    return;
  if (errno != EPIPE) fail();
  has_lost_reader_ = true;
}

void OutputFile::fail() const {
  break_run("can't write {}: {}", path_ == "-" ? "standard output" : path_, std::strerror(errno));
}

void write_file(const std::string& path, std::string_view bytes, Durability durability) {
  OutputFile file(path, durability);
  file.write(bytes);
  file.commit();
}

bool standard_output_is_closed() {
  pollfd output{.fd = STDOUT_FILENO, .events = 0, .revents = 0};
  return poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0;
}

}  // namespace restep
