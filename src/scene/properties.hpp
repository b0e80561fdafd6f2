#pragma once

#include "base/words.hpp"
#include "model/things.hpp"

namespace restep {

// What an expression may read after a dot.
enum class Property : std::uint8_t {
  exists,
  x,
  y,
  angle,
  vx,
  vy,
  omega,
  speed,
  center_x,
  center_y,
  mass,
  inertia,
  awake,
  enabled,
  contacts,
  grounded,
  wall,
  ceiling,
  ground_normal_x,
  ground_normal_y,
  translation,
  length,
  force,
  torque,
  error,
  hit,
  count,
  normal_x,
  normal_y,
  distance,
  fraction,
  bodies,
  gravity_x,
  gravity_y,
  momentum_x,
  momentum_y,
  kinetic_energy,
  energy,
  max_penetration,
  max_joint_error,
};
constexpr std::string_view spelling(Property /*tag*/) {
  return "exists x y angle vx vy omega speed center_x center_y mass inertia awake enabled contacts "
         "grounded wall ceiling ground_normal_x ground_normal_y translation length force torque error "
         "hit count normal_x normal_y distance fraction "
         "bodies gravity_x gravity_y momentum_x momentum_y kinetic_energy energy max_penetration max_joint_error";
}

constexpr unsigned all_kinds = bits(Kind::body, Kind::collider, Kind::character, Kind::joint, Kind::area, Kind::query);

struct Term;

std::optional<Property> property_named(const std::string& name);
const Strings& properties_of(Kind kind);
const Strings& world_properties();
// The kinds of thing that have a property.
unsigned kinds_with(const std::string& property);
// The kinds that have all that `term` reads of `it`. A glob or tag passes over its matches of other kinds.
unsigned kinds_of_it(const Term& term);
bool reads_it(const Term& term);
// sum, least and most give `it` a meaning of their own.
bool binds_it(const Term& term);

}  // namespace restep
