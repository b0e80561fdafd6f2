#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "importers/colliders.hpp"
#include "importers/tiled/tilesets.hpp"

namespace restep {

// Any mix of shifting, turning, flipping and stretching.
struct Affine {
  static Affine turned(Vec origin, double degrees);
  Vec turn(Vec v) const { return x_axis * v.x + y_axis * v.y; }
  Vec operator()(Vec point) const { return origin + turn(point); }
  // `inner` first.
  Affine operator*(const Affine& inner) const {
    return {(*this)(inner.origin), turn(inner.x_axis), turn(inner.y_axis)};
  }

  Vec origin;
  Vec x_axis{1, 0};
  Vec y_axis{0, 1};
};

// One of Tiled's shapes, and where it lies.
struct ObjectShape {
  enum class Kind : std::uint8_t { box, ellipse, capsule, polygon, polyline };

  // As straight lines.
  Points outline() const;
  std::vector<Node> colliders(const ColliderMaker& make) const;

  Kind kind = Kind::box;
  Vec size;       // The first three kinds span (0, 0) to this.
  Points points;  // For the other two.
  Affine place;
  TiledProperties properties;
  Location at;
};

// An object's shape, from its own position and before its rotation. Points and text have none.
std::optional<ObjectShape> shape_of(const TiledObject& object);
// The size at which a tile object is drawn, and the shift from that box's top left to the object's position.
Vec tile_object_size(const TiledObject& object, const Tile& tile);
Affine tile_alignment(const Tile& tile, Vec size);
// From a tile's image to the box from (0, 0) to `size` that it is drawn in, flipped as `gid` says.
Affine image_to_box(const Tile& tile, std::uint32_t gid, Vec size);
// A tile's own collision shapes in that box.
std::vector<ObjectShape> tile_shapes(const Tile& tile, std::uint32_t gid, Vec size, TiledFiles& files);

}  // namespace restep
