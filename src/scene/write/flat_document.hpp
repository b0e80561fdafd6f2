#pragma once

#include <vector>

#include "scene/spec/scene.hpp"

namespace restep {

// The expansion of a scene, as one document that needs no other file: includes, levels, templates, repeats, `--set` and
// the input log are written out. It gives the same run, and ends at the scene's `horizon`. Every entity has its name,
// and every table keeps its random draws, so that one can be removed without changing another.
Node flat_document(const Scene& scene);

// Replaces the lists of bodies, characters, joints and areas with those that are added.
class EntityLists {
 public:
  EntityLists(Node& flat, const Scene& scene);

  void add(const Body& body, const std::vector<Collider>& colliders);
  void add(const Character& character);
  void add(const Joint& joint);
  void add(const Area& area);

 private:
  void add(Kind kind, Node table);

  Node& flat_;
  double scale_;
};

}  // namespace restep
