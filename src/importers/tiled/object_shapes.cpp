#include "importers/tiled/object_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/limits.hpp"

namespace restep {

namespace {

constexpr int sides_of_a_round = 32;  // The outline then lies within 0.5% of the radius.

Points points_in(const Node& value) {
  Points points;
  for (const Node& point : value.items) {
    if (!point.is_table()) refuse(point.at, R"(a point looks like {{"x": 1, "y": 2}}, not {})", shown(point));
    points.push_back({number_of(point, "x"), number_of(point, "y")});
  }
  const auto number = [&](const std::string& text) {
    Node part = text;
    part.at = value.at;
    return number_in(part);
  };
  for (const std::string& pair : split(replace_all(value.text, ", ", ","), ' ')) {
    if (pair.empty()) continue;
    const Strings parts = split(pair, ',');
    if (parts.size() != 2) refuse(value.at, R"(points look like "0,0 16,8", and {} isn't one)", shown(pair));
    points.push_back({number(parts[0]), number(parts[1])});
  }
  if (points.size() > limit::points) refuse(value.at, "a shape may have at most {} points", limit::points);
  return points;
}

// Quarter ellipses of these radii in the corners of a box; the sides between them may have no length.
Points rounded_box(Vec size, Vec radii) {
  constexpr int steps = sides_of_a_round / 4;
  const Vec inner = size / 2 - radii;
  Points points;
  for (int quarter = 0; quarter < 4; ++quarter) {
    const Vec corner{quarter == 0 || quarter == 3 ? inner.x : -inner.x, quarter < 2 ? inner.y : -inner.y};
    for (int step = 0; step <= steps; ++step) {
      const Vec way = Affine::turned({}, 90 * (quarter + static_cast<double>(step) / steps)).x_axis;
      points.push_back(size / 2 + corner + Vec{way.x * radii.x, way.y * radii.y});
    }
  }
  return points;
}

}  // namespace

// The last bits of a sine differ between processors, so whatever is written from this is rounded.
Affine Affine::turned(Vec origin, double degrees) {
  const double angle = std::fmod(degrees, 360) * pi / 180;
  const Vec x_axis{std::cos(angle), std::sin(angle)};
  return {.origin = origin, .x_axis = x_axis, .y_axis = perpendicular(x_axis)};
}

Points ObjectShape::outline() const {
  Points result = points;
  if (kind == Kind::box) result = {{0, 0}, {size.x, 0}, size, {0, size.y}};
  if (kind == Kind::ellipse) result = rounded_box(size, size / 2);
  if (kind == Kind::capsule) result = rounded_box(size, Vec{0.5, 0.5} * std::min(size.x, size.y));
  for (Vec& point : result) point = rounded(place(point));
  result.erase(std::unique(result.begin(), result.end()), result.end());
  if (kind != Kind::polyline && result.size() > 1 && result.front() == result.back()) result.pop_back();
  return result;
}

std::vector<Node> ObjectShape::colliders(const ColliderMaker& make) const {
  if (kind == Kind::polyline) return make.line(outline(), false);
  const Vec stretch{length(place.x_axis), length(place.y_axis)};
  const bool sheared = rounded(dot(normalized(place.x_axis), normalized(place.y_axis))) != 0;
  const Vec center = rounded(place(size / 2));
  Vec extent = rounded(Vec{size.x * stretch.x, size.y * stretch.y});
  // These shapes look the same after half a turn, and after a quarter with their sides swapped.
  double degrees = rounded(std::remainder(std::atan2(place.x_axis.y, place.x_axis.x) * 180 / pi, 180));
  if (std::abs(degrees) == 90) {
    std::swap(extent.x, extent.y);
    degrees = 0;
  }
  if (!sheared) {
    if (kind == Kind::box) return make.box(center, extent, degrees);
    if (kind == Kind::ellipse && extent.x == extent.y) return make.circle(center, extent.x / 2);
    if (kind == Kind::capsule && rounded(stretch.x - stretch.y) == 0) return make.capsule(center, extent, degrees);
  }
  return make.polygon(outline());
}

std::optional<ObjectShape> shape_of(const TiledObject& object) {
  ObjectShape shape{.size = {object.number("width"), object.number("height")}, .at = object.at()};
  // An object that gives a shape of its own replaces its template's, of whatever kind.
  for (const Node* source : object.sources) {
    if (flag_of(*source, "point") || !(*source)["text"].is_null()) return std::nullopt;
    if (flag_of(*source, "ellipse")) shape.kind = ObjectShape::Kind::ellipse;
    if (flag_of(*source, "capsule")) shape.kind = ObjectShape::Kind::capsule;
    for (const auto& [key, kind] :
         {std::pair{"polygon", ObjectShape::Kind::polygon}, {"polyline", ObjectShape::Kind::polyline}}) {
      if ((*source)[key].is_null()) continue;
      shape.kind = kind;
      shape.points = points_in((*source)[key]);
      shape.size = {};
      return shape;
    }
    if (shape.kind != ObjectShape::Kind::box) break;
  }
  if (shape.size == Vec{}) return std::nullopt;  // How Tiled marked a point before it had them.
  shape.place.origin = {std::min(shape.size.x, 0.0), std::min(shape.size.y, 0.0)};
  shape.size = {std::abs(shape.size.x), std::abs(shape.size.y)};
  return shape;
}

Vec tile_object_size(const TiledObject& object, const Tile& tile) {
  return {object.number("width") != 0 ? object.number("width") : tile.size.x,
          object.number("height") != 0 ? object.number("height") : tile.size.y};
}

Affine tile_alignment(const Tile& tile, Vec size) {
  return {.origin = {-size.x * tile.set->alignment.x, -size.y * tile.set->alignment.y}};
}

Affine image_to_box(const Tile& tile, std::uint32_t gid, Vec size) {
  const bool diagonal = (gid & gid_bit::diagonal) != 0;
  const Vec image = diagonal ? Vec{tile.size.y, tile.size.x} : tile.size;
  Vec scale{size.x / image.x, size.y / image.y};
  if (tile.set->keeps_aspect) scale.x = scale.y = std::min(scale.x, scale.y);
  // Tiled scales the offset along the image's axes, before it turns the image.
  const Vec offset{tile.set->offset.x * (diagonal ? scale.y : scale.x),
                   tile.set->offset.y * (diagonal ? scale.x : scale.y)};
  if ((gid & gid_bit::horizontal) != 0) scale.x = -scale.x;
  if ((gid & gid_bit::vertical) != 0) scale.y = -scale.y;
  Affine place{.origin = size / 2 + offset, .x_axis = {scale.x, 0}, .y_axis = {0, scale.y}};
  if (diagonal) std::swap(place.x_axis, place.y_axis);
  return place * Affine{.origin = -tile.size / 2};
}

std::vector<ObjectShape> tile_shapes(const Tile& tile, std::uint32_t gid, Vec size, TiledFiles& files) {
  const Affine drawn = image_to_box(tile, gid, size);
  const Tilesets none;
  std::vector<ObjectShape> shapes;
  for (const Node& source : tile.shapes) {
    const TiledObject object = files.object(source, none);
    std::optional<ObjectShape> shape = shape_of(object);
    const auto claim = object.properties.claim();
    if (!shape || (claim && !claim->solid)) continue;
    const Affine own = Affine::turned({object.number("x"), object.number("y")}, object.number("rotation"));
    shape->place = drawn * own * shape->place;
    shape->properties = object.properties;
    shapes.push_back(std::move(*shape));
  }
  return shapes;
}

}  // namespace restep
