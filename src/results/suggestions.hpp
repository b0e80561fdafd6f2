#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/text.hpp"

namespace restep {

// The options of a `restep test` that a command must repeat in order to mean the same runs and the same goldens.
struct TestCall {
  Strings paths;
  Strings checks;
  std::string golden;
  Strings overrides;
  std::optional<std::int64_t> rollback_depth;
  std::optional<double> rollback_seconds;
  std::optional<double> timeout;
  bool allows_programs = false;
  std::string actual;
};

enum class Suggestion : std::uint8_t { reproduce, update, prune, accept, accept_collected, review, diff, explore };

// A command line for a report to print, with those of the call's options that the command takes. Every suggested
// command is built here.
std::string suggest(Suggestion what, const TestCall& call, const Strings& paths);

}  // namespace restep
