#pragma once

#include <vector>

#include "importers/values.hpp"

namespace restep {

// Turns one of a level's shapes into colliders that a scene accepts. Editors allow more than scenes do; what has to be
// changed or left out gets a warning.
struct ColliderMaker {
  std::vector<Node> circle(Vec center, double radius) const;
  std::vector<Node> box(Vec center, Vec size, double degrees) const;
  // With round ends on its longer side.
  std::vector<Node> capsule(Vec center, Vec size, double degrees) const;
  std::vector<Node> polygon(const Points& points) const;
  std::vector<Node> hull(const Points& points) const;
  // It is also a loop if it ends where it starts.
  std::vector<Node> line(const Points& points, bool loop) const;

  Location at;
  double units_per_meter;
  bool dynamic;
  LevelWarnings& warnings;
};

// Whether a scene would refuse this polygon as too thin.
bool is_sliver(const Points& polygon, double units_per_meter);
// Whether a body's `collider` list gives it any mass.
bool has_dense_collider(const Node& body);

// To a ten-thousandth, which keeps computed pixels short.
double rounded(double value);
Vec rounded(Vec v);
// "deg(45)", which is exact and says what was meant.
Node degrees_node(double degrees);

}  // namespace restep
