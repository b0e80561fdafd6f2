#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace restep {

enum class Exit : std::uint8_t { ok = 0, failed = 1, bad_input = 2, broke = 3 };

struct SourceFile {
  std::string name;  // Relative to the scene's folder: the key under which traces and snapshots store it.
  std::string path;  // As messages show it.
  std::string text;  // UTF-8, with "\n" line ends.
  // For a file as one instance uses it: the file that has the text, and what to add to each message about it.
  const SourceFile* original = nullptr;
  std::string note;
};

// Line and column count from 1; 0 means unknown.
struct Location {
  const SourceFile* file = nullptr;
  int line = 0;
  int column = 0;
};

// Holds a copy of its line, so it outlives the file that it is about.
struct Diagnostic {
  std::string path;
  int line = 0;
  int column = 0;
  std::string message;
  std::string excerpt;
  int caret = 0;  // Characters of the excerpt before the caret.
  bool warning = false;
};

template <class Archive>
void transfer(Archive& archive, Diagnostic& d) {
  archive(d.path, d.line, d.column, d.message, d.excerpt, d.caret, d.warning);
}

Diagnostic error_at(const Location& at, std::string message);
Diagnostic warning_at(const Location& at, std::string message);
Location location_of_offset(const SourceFile& file, std::size_t offset);
// "path:line:column: error: message", then the line and a caret. Ends with a newline.
std::string to_text(const Diagnostic& diagnostic);

class Error : public std::exception {
 public:
  Error(Exit code, std::vector<Diagnostic> list) : exit(code), diagnostics(std::move(list)) {}
  const char* what() const noexcept override { return diagnostics.front().message.c_str(); }
  std::string text() const;

  Exit exit;
  std::vector<Diagnostic> diagnostics;  // Never empty.
  // The same for two errors that differ only in their names and numbers. It is only compared, and never shown.
  std::string kind;
  std::vector<std::string> subjects;  // The entities that it is about, where the thrower knows them.
};

[[noreturn]] void throw_error(Exit exit, const Location& at, fmt::string_view format, fmt::format_args arguments);

// The call or an input is wrong.
template <class... Args>
[[noreturn]] void refuse(const Location& at, fmt::format_string<const Args&...> format, const Args&... args) {
  throw_error(Exit::bad_input, at, format, fmt::make_format_args(args...));
}
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<const Args&...> format, const Args&... args) {
  throw_error(Exit::bad_input, {}, format, fmt::make_format_args(args...));
}
template <class... Args>
[[noreturn]] void refuse_file(const std::string& path, fmt::format_string<const Args&...> format, const Args&... args) {
  const SourceFile file{.name = {}, .path = path, .text = {}};
  throw_error(Exit::bad_input, {.file = &file}, format, fmt::make_format_args(args...));
}
// The input was acceptable, but the run can't go on.
template <class... Args>
[[noreturn]] void break_run(fmt::format_string<const Args&...> format, const Args&... args) {
  throw_error(Exit::broke, {}, format, fmt::make_format_args(args...));
}

// A bug in restep, and no fault of the input.
struct InternalError : Error {
  explicit InternalError(const std::string& what)
      : Error(Exit::broke, {error_at({}, "internal error: " + what + "; please report this, with the scene")}) {}
};

// States an invariant. `broken` says what is wrong if it doesn't hold.
inline void ensure(bool holds, const char* broken) {
  if (!holds) throw InternalError(broken);
}
// Follows a switch that handles every value of its enum.
[[noreturn]] inline void unreachable() { throw InternalError("an enum has an unknown value"); }

// Runs `step`, and returns false if that refuses its input. The refusal is dropped.
bool succeeds(const std::function<void()>& step);

// Collects a file's mistakes, so that they are reported together.
class Problems {
 public:
  // Runs `step`, and keeps what it refuses. Returns whether it went through.
  bool attempt(const std::function<void()>& step);
  void throw_if_any();

 private:
  std::vector<Diagnostic> found_;
};

}  // namespace restep
