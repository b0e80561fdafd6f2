#include "explore/state/outlines.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "scene/spec/shapes.hpp"

namespace restep {

namespace {

void append_pieces(const Shape& shape, const Pose& pose, double up, std::vector<Convex>& pieces) {
  if (shape.type == ShapeType::plane) {
    pieces.push_back(Convex::capsule({-limit::coordinate, 0}, {limit::coordinate, 0}, 0).placed(pose));
  } else if (is_terrain(shape.type)) {
    for (const Points& run : line_runs(shape, up)) {
      for (std::size_t i = 1; i < run.size(); ++i)
        pieces.push_back(Convex::capsule(run[i - 1], run[i], 0).placed(pose));
    }
  } else {
    for (const Convex& piece : solid_pieces(shape)) pieces.push_back(piece.placed(pose));
  }
}

}  // namespace

std::vector<Convex> local_pieces(const RunView& view, Id id) {
  const Registry& entities = view.entities;
  const double up = view.scene.world.up();
  std::vector<Convex> pieces;
  const Kind kind = entities.kind(id);
  if (kind == Kind::character) {
    const auto& character = entities.get<Character>(id);
    pieces.push_back(Convex::capsule({0, -character.length / 2}, {0, character.length / 2}, character.radius));
  } else if (kind == Kind::area) {
    const auto& area = entities.get<Area>(id);
    append_pieces(area.shape, Pose::at(area.position, area.angle), up, pieces);
  } else {
    for (const Id own : kind == Kind::body ? entities.colliders_of(id) : std::vector{id}) {
      const auto& collider = entities.get<Collider>(own);
      append_pieces(collider.shape, pose_of(collider), up, pieces);
    }
  }
  return pieces;
}

Bounds bounds_around(const std::vector<Convex>& pieces) {
  Bounds bounds;
  for (const Convex& piece : pieces) bounds.add(piece.bounds());
  return bounds;
}

double reach_of(const std::vector<Convex>& pieces) {
  double reach = 0;
  for (const Convex& piece : pieces) {
    for (const Vec point : piece.core()) reach = std::max(reach, length(point) + piece.radius);
  }
  return reach;
}

}  // namespace restep
