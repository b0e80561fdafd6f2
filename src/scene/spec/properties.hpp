#pragma once

#include <string>
#include <vector>

#include "base/words.hpp"
#include "model/entities.hpp"

namespace restep {

constexpr unsigned all_kinds = bits(Kind::body, Kind::collider, Kind::character, Kind::joint, Kind::area, Kind::query);

struct Term;

// What an expression may read after a dot, as in `ball.speed`. driver/property_values.cpp computes them.
struct PropertyGuide {
  unsigned kinds = 0;  // None for the world.
  const char* names;   // Between spaces.
  const char* doc;
};
const std::vector<PropertyGuide>& property_guides();
const Strings& properties_of(Kind kind);
const Strings& world_properties();
// The kinds of entity that have a property.
unsigned kinds_with(const std::string& property);
// The kinds that have all that `term` reads of `it`. A glob or tag passes over its matches of other kinds.
unsigned kinds_of_it(const Term& term);
bool reads_it(const Term& term);
// sum, least and most give `it` a meaning of their own.
bool binds_it(const Term& term);

}  // namespace restep
