#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "driver/run_view.hpp"

namespace restep {

// Gives a program's bodies the names that `restep_name` and `[program] names` ask for, and hands a name on once its
// holder is gone. A body is hashed by the name that it was registered with, which no other has had. So no renaming
// changes a digest.
class BodyNames {
 public:
  BodyNames(RunView& view, const ProgramSpec& spec) : view_(view), spec_(spec), unseen_(spec.used_names) {}

  // For a body that has just been registered, and that the program calls `name`. It gets that name if it is free.
  void ask(Id body, const std::string& name);
  // At the end of each frame, with the entities that are new in it. Refuses a name that two living bodies match.
  void settle(std::span<const Id> created);
  // For each name in the scene that nothing has had so far.
  std::vector<Diagnostic> never_seen() const;

 private:
  void rename(Id body, const std::string& name);
  void note_seen(Id id);
  void judge_conditions(Id body);

  RunView& view_;
  const ProgramSpec& spec_;
  std::map<std::string, Location> unseen_;
  // Bodies that asked for a name that was taken. Only names that the scene uses pass to a body in mid-life.
  std::map<std::string, std::set<Id>> waiting_;
};

}  // namespace restep
