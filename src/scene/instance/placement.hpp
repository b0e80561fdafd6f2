#pragma once

#include <cmath>
#include <string>

#include "scene/fields/eval_context.hpp"

namespace restep {

// Moves and turns what is given in world coordinates. The rows say which keys those are: see `Field::in_world`.
class Placement {
 public:
  Placement(Vec position, double angle)
      : pose_{.origin = position, .x_axis = {std::cos(angle), std::sin(angle)}}, angle_(angle) {}

  bool is_identity() const { return pose_.origin == Vec{} && angle_ == 0; }
  // An instance's tables. A value that reads a place or a velocity of the run is in world coordinates already.
  // `path` is the prefix that their names have still to get.
  void move_all(Node& made, const std::string& path, const Scene& scene) const;
  // A spec that was read from such a table. `on_world` says that it is a joint with no `a`.
  void move(const Part& part, bool on_world = false) const;

 private:
  void move_table(Node& table, const std::string& name, EvalContext* draws) const;
  void move_pair(Node& pair, Vec shift, bool is_point, EvalContext* draws) const;
  void move_marker(Node& marker) const;

  Pose pose_;
  double angle_;
};

}  // namespace restep
