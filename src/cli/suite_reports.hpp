#pragma once

#include "cli/command.hpp"
#include "results/verdict.hpp"

namespace restep {

// What `test` and `merge` share.
struct SuiteReports {
  std::string json;
  std::string junit;
  std::string markdown;

  Options options();
  Strings paths() const { return {json, junit, markdown}; }
  // The text goes to standard error if a report has standard output.
  void say(std::string_view text) const;
  void print_scene(const SceneResult& result) const;
  void finish(const SuiteResult& suite) const;
};

}  // namespace restep
