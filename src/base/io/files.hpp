#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace restep {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.number_) { other.number_ = -1; }
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();
  int get() const { return number_; }
  // The caller closes it.
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// These two return false and leave `errno` set when they fail. `read_some` appends, and is false at the end too.
bool write_all(int descriptor, std::string_view bytes);
bool read_some(int descriptor, std::string& bytes);

// Refuses what is missing, unreadable or a folder. "-" is standard input. A pipe is copied to a temporary file when it
// is first opened, so it can be read again, and at any offset.
Descriptor open_for_reading(const std::string& path);
// Up to `size` bytes from `offset` on.
std::string read_at(int descriptor, std::uint64_t offset, std::size_t size);
std::string read_file(const std::string& path, std::size_t most = limit::source_bytes);
SourceFile read_text_file(const std::string& path, std::size_t most = limit::source_bytes);

// A bare chroot has no /proc, and so no way to name an open file or the running program.
bool has_proc();

// $TMPDIR, or else /tmp.
std::string temporary_folder();

// An unnamed file for what is too large for memory. It vanishes with the process.
class ScratchFile {
 public:
  ScratchFile();
  void write(std::string_view bytes);
  std::string read(std::uint64_t offset, std::size_t size) const { return read_at(file_.get(), offset, size); }
  std::uint64_t size() const { return size_; }
  int descriptor() const { return file_.get(); }
  // Opens it again, in this process or a child.
  std::string path() const;

 private:
  Descriptor file_;
  std::uint64_t size_ = 0;
  std::shared_ptr<const std::string> name_;  // Kept only where there is no /proc.
};

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
bool is_regular_file(const std::string& path);
bool is_link(const std::string& path);
// Standard input as "-", a named pipe, or the shell's `<(command)`.
bool is_pipe(const std::string& path);
// Follows symbolic links to the name that they end at, even if no such file exists yet.
std::string follow_links(const std::string& path);
// 2 for "/dev/stderr" or "/dev/fd/2", or for a link to either. Nothing for an ordinary path.
std::optional<int> descriptor_named_by(const std::string& path);
void remove_file(const std::string& path);
// The names in a folder, sorted. Refuses a folder that can't be listed, or can't be entered.
Strings list_folder(const std::string& path);

// These work on the text of a path, and don't follow links.
std::string normal_path(const std::string& path);
std::string absolute_path(const std::string& path);
std::string relative_path(const std::string& path, const std::string& base);
std::string join_path(const std::string& folder, const std::string& name);
std::string folder_of(const std::string& path);  // Empty for a bare name.
std::string name_of(const std::string& path);
std::string extension_of(const std::string& path);  // In lower case, with its dot.
std::string without_extension(const std::string& path);

// Text as part of a file's name, on any file system. Where that loses something, such as case, a hash of the text is
// added, so that two texts don't give one name.
std::string safe_file_name(std::string_view text);
// With links followed, so that two spellings of one file compare equal.
std::string real_path(const std::string& path);
// Refuses an output that is an input, or that is named twice. Empty paths are skipped, and "-" is standard output.
void check_outputs(const Strings& outputs, const Strings& inputs);

}  // namespace restep
