#pragma once

#include <map>
#include <vector>

#include "scene/spec/scene.hpp"

namespace restep {

struct Run;

// Applies the wind, attraction, drag and buoyancy of the scene's [[area]] tables. It has no state to save.
class Areas {
 public:
  Areas(Run& run, const Scene& scene) : run_(run), first_(first_area_id(scene)) {}

  // Before each substep.
  void apply();
  // Whether the body is in or near the box around a fluid.
  bool may_float(Id body);
  // Call it before and after an area changes or goes: it wakes the bodies inside, and forgets the area's outline.
  void disturb(Id area);

 private:
  // An area's shape in the world's frame.
  struct Region {
    std::vector<Points> outlines;  // Convex.
    Bounds bounds;
  };

  const Region& region_of(Id area);

  Run& run_;
  Id first_;
  std::map<Id, Region> regions_;  // Computed when first needed.
};

}  // namespace restep
