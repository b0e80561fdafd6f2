#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/limits.hpp"
#include "geometry/vec.hpp"
#include "scene/spec/specs.hpp"

namespace restep {

// What a character did to a dynamic body in the last frame, from which it learns how hard the body resists.
struct AppliedForce {
  Id body = no_id;
  double force = 0;
  double speed = 0;  // Of the point that it acted on, along the force.
};

struct CapsuleSize {
  double radius = 0;
  double length = 0;

  bool operator==(const CapsuleSize&) const = default;
};

inline CapsuleSize size_of(const Character& character) {
  return {.radius = character.radius, .length = character.length};
}

// In metres and seconds, in the world's frame.
struct CharacterState {
  Vec position;  // In double, so that a slow walk far from the origin isn't lost to rounding.
  Vec velocity;  // As it really moved.
  double walk = 0;
  double rise = 0;  // Its upward speed in the air.
  std::optional<double> jump;
  std::optional<Vec> drive;
  bool grounded = false;
  bool ceiling = false;
  std::int8_t wall = 0;
  Vec ground_normal;
  std::vector<Id> dropping_through;
  bool is_above_drop = false;  // It has yet to sink into any of those colliders.
  AppliedForce push;
  AppliedForce weight;
  bool upside_down = false;               // Gravity pulls it towards the scene's top, so its "up" is the scene's down.
  std::optional<CapsuleSize> growing_to;  // The size that `set` asked for, while there is no room for it.
};

template <class Archive>
void transfer(Archive& archive, AppliedForce& e) {
  archive(e.body, e.force, e.speed);
}
template <class Archive>
void transfer(Archive& archive, CapsuleSize& size) {
  archive(size.radius, size.length);
  archive.require(size.radius > 0 && size.length >= 0 && size.radius + size.length <= 4 * limit::coordinate,
                  "a character has a false size");
}
template <class Archive>
void transfer(Archive& archive, CharacterState& w) {
  archive(w.position, w.velocity, w.walk, w.rise, w.jump, w.drive, w.grounded, w.ceiling, w.wall, w.ground_normal,
          w.dropping_through, w.push, w.weight);
  if (archive.version() >= 2) archive(w.upside_down, w.growing_to);
  if (archive.version() >= 3) archive(w.is_above_drop);
  archive.require(std::isfinite(w.position.x + w.position.y + w.walk + w.rise), "a character is nowhere");
}

}  // namespace restep
