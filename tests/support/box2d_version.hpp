#pragma once

#include <box2d/box2d.h>

#include <type_traits>

namespace restep {

// From 2.4.2 on, Box2D drops a polygon's points that are within 1 cm of their neighbours' line. It still calls itself
// 2.4.1, but that change also made `Set` return a bool.
constexpr bool box2d_simplifies_polygons = std::is_same_v<decltype(b2PolygonShape().Set(nullptr, 0)), bool>;

}  // namespace restep
