#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "trace/frame.hpp"

namespace restep {

struct Run;

// Adds the notes that a page shows on its timeline: actions that began to fire, and
// characters that landed or took off. It only looks at the run, and only runs that are drawn or stored pay for it.
class Chronicle {
 public:
  // Call it at each frame in turn.
  void add_notes(const Run& run, std::vector<Note>& notes);

 private:
  std::vector<std::size_t> firing_;  // The actions that fired before the last frame.
  std::map<Id, Id> grounds_;         // What each character stood on.
};

}  // namespace restep
