#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "results/verdict.hpp"

namespace restep {

// What `test` and `merge` share.
struct SuiteReports {
  std::string json;
  std::string junit;
  std::string markdown;
  bool quiet = false;
  std::optional<std::int64_t> durations;

  Options options();
  Strings paths() const { return {json, junit, markdown}; }
  // The text goes to standard error if a report has standard output.
  void say(std::string_view text);
  void print_scene(const SceneResult& result);
  // Writes the files, and only then throws the Error of a standard output that couldn't be written.
  void finish(const SuiteResult& suite);

 private:
  std::optional<Error> print_failure_;
  std::set<std::string> shown_mistakes_;
};

}  // namespace restep
