// `review` and `accept`.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/files.hpp"
#include "check/candidate.hpp"
#include "check/golden_file.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "importers/level.hpp"

namespace restep {

namespace {

struct ReviewArguments {
  Strings paths;
  std::string golden;
  std::string from;
  bool force = false;
};

// The first letter of the next line that starts with one of `choices`; 'q' at the end of input.
char ask(std::string_view question, std::string_view choices) {
  for (;;) {
    print(question);
    std::string line;
    for (char c = 0; c != '\n'; line += c) {
      if (read(STDIN_FILENO, &c, 1) != 1) return 'q';
    }
    const std::string answer = lower(trim(line));
    if (!answer.empty() && choices.find(answer[0]) != std::string_view::npos) return answer[0];
  }
}

// Calls `decide` for each candidate that may be accepted, until it returns false.
Exit for_each_candidate(const ReviewArguments& given, const std::function<bool(const Candidate&)>& decide) {
  const std::vector<Candidate> candidates = find_candidates(find_tests(given.paths, given.golden), given.from);
  if (candidates.empty()) print("no new golden is waiting\n");
  if (!given.from.empty() && given.paths.empty() && files_below(given.from, ".trace").size() > candidates.size()) {
    print_diagnostics({warning_at({}, fmt::format("some traces in {} belong to no scene here", given.from))});
  }
  std::set<std::string> folders;
  for (const Candidate& candidate : candidates) folders.insert(candidate.scene.golden_folder);
  for (const std::string& folder : folders) print_diagnostics(separate_linked_goldens(folder));
  Exit exit = Exit::ok;
  for (const Candidate& candidate : candidates) {
    try {
      check_candidate(candidate,
                      {.force = given.force, .allow_overrides = !given.golden.empty(), .read_level = read_level});
      if (!decide(candidate)) break;
    } catch (const Error& error) {
      print_diagnostics(error.diagnostics);
      exit = std::max(exit, error.exit);
    }
  }
  return exit;
}

bool accept_and_say(const Candidate& candidate) {
  accept(candidate);
  print(fmt::format("{} {}\n", paint("accepted", Color::green), candidate.scene.golden()));
  return true;
}

bool review(const Candidate& candidate) {
  print(fmt::format("\n{}\n  {}\n", paint(candidate.scene.name(), Color::yellow),
                    join(describe_candidate(candidate, read_level), "\n  ")));
  const char answer = ask("[a]ccept, [r]eject, [s]kip or [q]uit? ", "arsq");
  if (answer == 'a') return accept_and_say(candidate);
  if (answer == 'r') remove_file(candidate.path);
  print(answer == 'r' ? "rejected\n" : "skipped\n");
  return answer != 'q';
}

}  // namespace

Command review_command() {
  const auto given = std::make_shared<ReviewArguments>();
  return {.name = "review",
          .summary = "Look at each new golden, and accept, reject or skip it",
          .example = "restep test; restep review",
          .options = {scene_paths_option(given->paths), golden_option(given->golden), force_option(given->force)},
          .run = [given] { return for_each_candidate(*given, review); }};
}

Command accept_command() {
  const auto given = std::make_shared<ReviewArguments>();
  return {.name = "accept",
          .summary = "Take the new goldens that a test left",
          .example = "restep accept --from actual",
          .options = {scene_paths_option(given->paths),
                      {.names = "--from",
                       .value = "DIR",
                       .slot = &given->from,
                       .help = "Take them from a folder that `test --actual` filled"},
                      golden_option(given->golden),
                      force_option(given->force)},
          .run = [given] { return for_each_candidate(*given, accept_and_say); }};
}

}  // namespace restep
