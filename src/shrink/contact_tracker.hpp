#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "sim/run.hpp"

namespace restep {

// Follows some bodies through a run: where they are, what they touch, and what can have had an effect on them.
class ContactTracker {
 public:
  // A joint's name stands for its bodies, and a collider's for its own. Other names are ignored.
  explicit ContactTracker(Strings names) : names_(std::move(names)) {}

  // Call it at every frame.
  void watch(const Run& run, bool notes_touches);

  // The last place of each, in metres.
  const std::map<std::string, Vec>& positions() const { return positions_; }
  // What they touched or passed through.
  const std::set<std::string>& touched() const { return touched_; }
  // All that is linked to them by a chain of contacts and joints. Static bodies join the set, but lead no further.
  std::set<std::string> connected() const;

 private:
  void link(const Run& run, Id a, Id b);
  void add_touched(const Run& run, Id body, Vec back);

  Strings names_;
  std::map<std::string, Vec> positions_;
  std::set<std::string> touched_;
  std::map<std::string, std::set<std::string>> links_;
};

}  // namespace restep
