#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>

#include "base/io/files.hpp"

namespace restep {

namespace {

std::optional<bool> forced_color;
bool bar_is_drawn = false;

bool is_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::strcmp(kind, "dumb") != 0);
}

void clear_bar() {
  if (bar_is_drawn) write_all(STDERR_FILENO, "\r\x1b[K");
  bar_is_drawn = false;
}

}  // namespace

void choose_color(const std::string& when) {
  if (when == "always" || when == "never") {
    forced_color = when == "always";
  } else if (!when.empty() && when != "auto") {
    refuse("--color is auto, always or never, not `{}`", when);
  }
}

std::string paint(std::string_view text, Color color, int descriptor) {
  const char* no_color = std::getenv("NO_COLOR");
  const bool wanted = forced_color.value_or((no_color == nullptr || *no_color == '\0') && is_terminal(descriptor));
  return wanted ? fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(color), text) : std::string(text);
}

void print(std::string_view text) {
  clear_bar();
  // A reader that has gone mustn't change the exit code.
  if (!write_all(STDOUT_FILENO, text) && errno != EPIPE)
    break_run("can't write standard output: {}", std::strerror(errno));
}

void print_stderr(std::string_view text) {
  clear_bar();
  write_all(STDERR_FILENO, text);
}

void print_diagnostics(const std::vector<Diagnostic>& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    std::string text = to_text(diagnostic);
    const std::string level = diagnostic.warning ? "warning:" : "error:";
    print_stderr(text.replace(text.find(level, diagnostic.path.size()), level.size(),
                              paint(level, diagnostic.warning ? Color::yellow : Color::red, STDERR_FILENO)));
  }
}

bool environment_says(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' && lower(value) != "0" && lower(value) != "false";
}

Progress::Progress(std::uint64_t total, std::string noun)
    : total_(total),
      noun_(std::move(noun)),
      visible_(total > 0 && is_terminal(STDERR_FILENO)),
      due_(std::chrono::steady_clock::now() + std::chrono::milliseconds(100)) {}

Progress::~Progress() { clear_bar(); }

void Progress::draw(std::uint64_t done) {
  const auto now = std::chrono::steady_clock::now();
  const bool was_cleared = !bar_is_drawn && now + std::chrono::milliseconds(50) >= due_;
  if (now < due_ && !was_cleared) return;
  due_ = now + std::chrono::milliseconds(50);
  constexpr std::uint64_t width = 30;
  const std::uint64_t filled = std::min(done, total_) * width / total_;
  write_all(STDERR_FILENO,
            fmt::format("\r[{:#<{}}{:{}}] {}/{} {}\x1b[K", "", filled, "", width - filled, done, total_, noun_));
  bar_is_drawn = true;
}

Observer terminal_observer(const std::string& noun) {
  const auto bar = std::make_shared<std::optional<Progress>>();
  return {.warn = print_diagnostics, .progress = [bar, noun](std::uint64_t done, std::uint64_t total) {
            if (!*bar) bar->emplace(total, noun);
            bar->value().show(done);
          }};
}

}  // namespace restep
