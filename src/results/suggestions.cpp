#include "results/suggestions.hpp"

#include "base/diagnostic.hpp"

namespace restep {

namespace {

// A command, and which of a call's options it takes.
struct SuggestedCommand {
  std::string start;
  bool takes_golden = true;
  bool runs_scenes = true;
  bool is_test = false;
};

SuggestedCommand command_for(Suggestion what, const TestCall& call) {
  switch (what) {
    case Suggestion::reproduce: return {.start = "test", .is_test = true};
    case Suggestion::update: return {.start = "test --update", .is_test = true};
    case Suggestion::prune: return {.start = "test --prune", .is_test = true};
    case Suggestion::accept: return {.start = "accept", .runs_scenes = false};
    case Suggestion::accept_collected:
      return {.start = "accept --from " + shell_word(call.actual), .runs_scenes = false};
    case Suggestion::review: return {.start = "review", .runs_scenes = false};
    case Suggestion::diff: return {.start = "diff", .takes_golden = false};
    case Suggestion::explore: return {.start = "explore", .takes_golden = false};
  }
  unreachable();
}

}  // namespace

std::string suggest(Suggestion what, const TestCall& call, const Strings& paths) {
  const SuggestedCommand command = command_for(what, call);
  std::string line = "restep " + command.start;
  const auto add = [&](const char* option, const std::string& value) {
    line += std::string(" ") + option + " " + shell_word(value);
  };
  for (const std::string& path : paths) line += " " + shell_word(path.starts_with('-') ? "./" + path : path);
  if (command.is_test && !call.checks.empty()) add("--check", join(call.checks, ","));
  if (command.takes_golden && !call.golden.empty()) add("--golden", call.golden);
  if (command.is_test && call.rollback_depth) add("--rollback-depth", std::to_string(*call.rollback_depth));
  if (command.is_test && call.rollback_seconds) add("--rollback-depth", shortest(*call.rollback_seconds) + "s");
  if (command.runs_scenes && call.allows_programs) line += " --allow-programs";
  if (command.is_test && call.timeout) add("--timeout", shortest(*call.timeout));
  if (command.runs_scenes) {
    for (const std::string& setting : call.overrides) add("--set", setting);
  }
  return line;
}

}  // namespace restep
