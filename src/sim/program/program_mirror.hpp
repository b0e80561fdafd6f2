#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "program/program_run.hpp"
#include "sim/program/program_sides.hpp"
#include "sim/run.hpp"

namespace restep {

// Makes a Run show what a [program] does, so that outputs, goldens and expectations work as for any scene. The Run's
// world is never stepped: its bodies are only put where the program has them.
class ProgramMirror {
 public:
  ProgramMirror(Run& run, ProgramOptions options);

  // Takes the program's next frame, with its events and notes.
  void advance();

  bool is_blank() const { return is_blank_; }
  bool has_ended() const { return has_ended_; }
  const ProgramRun& program() const { return program_; }
  // An error for each name in the scene that nothing has had so far, or else for each forbidden event that couldn't
  // have happened. An expectation about those could only pass unseen.
  std::vector<Diagnostic> unchecked_expectations() const;

 private:
  struct Touching {
    int contacts = 0;  // A chain has one for each edge.
    Event event;       // Its sides, and the type of its begin.
  };

  Id id_of(ProgramKey key, Kind kind) const;
  Id existing(ProgramKey key) const;
  void spawn(const ProgramCall& call);
  void set(const ProgramCall& call);
  void destroy(Id id);
  void note_sides(const ProgramFrame& frame);
  void add_touches(const std::vector<restep_tap::TouchChange>& touches);
  void add_notes(const ProgramFrame& frame);

  Run& run_;
  ProgramRun program_;
  std::unordered_map<ProgramKey, Id> ids_;
  std::unordered_map<Id, ProgramKey> keys_;
  std::vector<Id> leaving_;  // Destroyed in the last frame.
  std::map<std::pair<Id, Id>, Touching> touching_;
  std::map<std::string, Location> unseen_names_;
  ProgramSides sides_{run_.scene};
  std::size_t bodies_ = 0;
  Id first_new_id_ = no_id;  // Of this frame.
  bool has_begun_ = false;
  bool is_blank_ = false;
  bool has_ended_ = false;
};

}  // namespace restep
