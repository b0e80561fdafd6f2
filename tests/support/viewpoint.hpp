#pragma once

#include <string>
#include <vector>

namespace restep {

// A way to write and step a scene that shouldn't change what happens in it.
struct Viewpoint {
  double units = 1;
  double up = 1;
  int substeps = 1;

  // Rewrites a scene in metres with y up, which has each thing on one line and no [world] or [solver]. It knows the
  // units from the documentation, not from the field tables, which are what is being tested.
  std::string rewrite(const std::string& text) const;
  // From this viewpoint's value of a property to metres with y up.
  double read(const std::string& property, double value) const;
};

// Plain; in pixels with y down; and with substeps.
inline const std::vector<Viewpoint> viewpoints{{}, {.units = 50, .up = -1}, {.substeps = 4}};

}  // namespace restep
