#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/run_view.hpp"

namespace restep {

// A scene is refused if it forbids an event that can't happen, such as a contact with a sensor. A program's bodies are
// known only as it runs, so this class makes that check at its end.
class ProgramSides {
 public:
  explicit ProgramSides(const Scene& scene);

  // Call it at each frame.
  void note_changes(const RunView& view);
  std::vector<Diagnostic> vacuous_expectations() const;

 private:
  // What the bodies of one pattern have ever had.
  struct Seen {
    bool sensor = false;
    bool solid = false;
    bool dynamic = false;
    bool dynamic_solid = false;
  };

  void note(const std::string& body_name, Motion motion, bool is_sensor);
  std::string why_never(EventType type, const std::string& own, const Strings& others) const;

  std::vector<const Expectation*> bounded_;  // Those that pass if there is no event.
  std::map<std::string, Seen> patterns_;
};

}  // namespace restep
