#include "base/diagnostic.hpp"

#include <algorithm>
#include <string_view>
#include <tuple>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace restep {

namespace {

std::string_view line_of(std::string_view text, int line) {
  for (int skipped = 1; skipped < line; ++skipped) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

// A window of the line around the column, so that a megabyte on one line stays readable.
void quote_line(Diagnostic& diagnostic, std::string_view line) {
  constexpr int reach = 70;
  const int first = std::max(1, diagnostic.column - reach);
  if (first > 1) diagnostic.excerpt = "...";
  diagnostic.caret = static_cast<int>(diagnostic.excerpt.size()) + std::max(0, diagnostic.column - first);
  int column = 0;
  for (const char c : line) {
    if (starts_character(c)) ++column;
    if (column > first + 2 * reach) {
      diagnostic.excerpt += "...";
      break;
    }
    if (column >= first) diagnostic.excerpt += is_control(c) ? ' ' : c;
  }
}

}  // namespace

Diagnostic error_at(const Location& at, std::string message) {
  Diagnostic diagnostic;
  diagnostic.message = std::move(message);
  if (at.file == nullptr) return diagnostic;
  diagnostic.path = at.file->path;
  diagnostic.line = at.line;
  diagnostic.column = at.line > 0 ? std::max(at.column, 1) : 0;
  if (at.line > 0)
    quote_line(diagnostic, line_of((at.file->original != nullptr ? at.file->original : at.file)->text, at.line));
  diagnostic.message += at.file->note;
  return diagnostic;
}

Diagnostic warning_at(const Location& at, std::string message) {
  Diagnostic diagnostic = error_at(at, std::move(message));
  diagnostic.warning = true;
  return diagnostic;
}

Location location_of_offset(const SourceFile& file, std::size_t offset) {
  const std::string_view before = std::string_view(file.text).substr(0, offset);
  return {.file = &file,
          .line = 1 + static_cast<int>(std::ranges::count(before, '\n')),
          .column = 1 + static_cast<int>(display_width(before.substr(before.rfind('\n') + 1)))};
}

std::string to_text(const Diagnostic& diagnostic) {
  std::string text = diagnostic.path.empty() ? "restep" : diagnostic.path;
  if (diagnostic.line > 0) text += fmt::format(":{}:{}", diagnostic.line, diagnostic.column);
  text += fmt::format(": {}: {}\n", diagnostic.warning ? "warning" : "error", diagnostic.message);
  if (!diagnostic.excerpt.empty()) {
    text += fmt::format("{:5} | {}\n      | {:{}}^\n", diagnostic.line, diagnostic.excerpt, "", diagnostic.caret);
  }
  return text;
}

std::string Error::text() const {
  std::string all;
  for (const Diagnostic& diagnostic : diagnostics) all += to_text(diagnostic);
  return all;
}

void throw_error(Exit exit, const Location& at, fmt::string_view format, fmt::format_args arguments) {
  Error error(exit, {error_at(at, fmt::vformat(format, arguments))});
  error.kind.assign(format.data(), format.size());
  throw Error(error);
}

bool Problems::attempt(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    if (error.exit != Exit::bad_input) throw;
    for (const Diagnostic& next : error.diagnostics) {
      const bool known = std::ranges::any_of(found_, [&](const Diagnostic& old) {
        return old.line == next.line && old.path == next.path && old.message == next.message;
      });
      if (!known && found_.size() < limit::diagnostics) found_.push_back(next);
    }
  }
  if (found_.size() >= limit::diagnostics) throw_if_any();
  return false;
}

bool succeeds(const std::function<void()>& step) { return Problems().attempt(step); }

void Problems::throw_if_any() {
  if (found_.empty()) return;
  std::ranges::stable_sort(found_, {}, [](const Diagnostic& d) { return std::tie(d.path, d.line); });
  throw Error(Exit::bad_input, found_);
}

}  // namespace restep
