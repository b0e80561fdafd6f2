#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace restep {

// One row an option. Parsing, --help, the manual page and shell completion are all made from these rows.
struct Option {
  std::string names;  // "-o,--output", or a positional argument's name in capitals.
  std::string value;  // "FILE", "N", ...; empty for a flag or a positional argument.
  // A list may be given several times.
  std::variant<bool*, std::string*, Strings*, std::int64_t*, std::optional<std::int64_t>*, std::optional<double>*> slot;
  std::string help;  // Empty hides it.
  bool required = false;
  double low = 0;  // The range of a number.
  double high = 1e15;
  std::string sets;  // The scene key that it stands for: it adds KEY=VALUE to its list, as --set does.

  std::optional<double>* seconds = nullptr;  // Where a time such as "2s" goes, for an option that takes a frame.
  bool takes_rest = false;                   // It gets all that follows `--`, untouched.

  bool is_positional() const { return !names.starts_with('-'); }
  bool is_list() const { return std::holds_alternative<Strings*>(slot); }
};

using Options = std::vector<Option>;

// The options point into state that `run` keeps alive.
struct Command {
  std::string name;
  std::string summary;  // Empty hides it.
  std::string example;
  Options options;
  std::function<Exit()> run;
  bool starts_programs = false;  // Whether --allow-programs is in its help. Every command takes it.
};

inline Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace restep
