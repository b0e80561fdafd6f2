#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "workflow/observer.hpp"

namespace restep {

enum class Color : std::uint8_t { red = 31, green = 32, yellow = 33 };

// "auto", "always" or "never".
void choose_color(const std::string& when);
std::string paint(std::string_view text, Color color, int descriptor = 1);

void print(std::string_view text);         // Results.
void print_stderr(std::string_view text);  // To standard error.
void print_diagnostics(const std::vector<Diagnostic>& diagnostics);
// Whether the variable is set to something other than "", "0" or "false".
bool environment_says(const char* name);

// A bar on standard error, if that is a terminal and the work takes a while. Printing clears it.
class Progress {
 public:
  Progress(std::uint64_t total, std::string noun);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::uint64_t done) {
    if (visible_) draw(done);
  }

 private:
  void draw(std::uint64_t done);

  std::uint64_t total_;
  std::string noun_;
  bool visible_;
  std::chrono::steady_clock::time_point due_;
};

// Prints warnings, and draws a progress bar that counts `noun`.
Observer terminal_observer(const std::string& noun);

}  // namespace restep
