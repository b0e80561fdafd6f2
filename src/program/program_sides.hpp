#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "driver/run_view.hpp"

namespace restep {

// A scene is refused if it forbids an event that can't happen, such as a contact with a sensor. A program's bodies are
// known only as it runs, so this class makes that check at its end.
class ProgramSides {
 public:
  explicit ProgramSides(const Scene& scene);

  // These two are for Box2D 3, whose sensors see any body, but only the shapes that have sensor events.
  void let_sensors_see_any_body() { sensors_need_dynamic_ = false; }
  void note_hidden_overlaps(Id collider) {
    if (!bounded_.empty()) hidden_.insert(collider);
  }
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
    std::string hidden;  // One that had a shape with no sensor events.
  };

  void note(const std::string& body_name, Motion motion, bool is_sensor, bool is_hidden);
  std::string hidden_side(const EventFilter& filter) const;
  std::string why_never(EventType type, const std::string& own, const Strings& others) const;

  std::vector<const Expectation*> bounded_;  // Those that limit the number of contacts or overlaps.
  std::map<std::string, Seen> patterns_;
  std::set<Id> hidden_;
  bool sensors_need_dynamic_ = true;
};

}  // namespace restep
