#include "scene/spec/properties.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_map>

#include "expr/expression.hpp"

namespace restep {

const std::vector<PropertyGuide>& property_guides() {
  constexpr unsigned body = bits(Kind::body);
  constexpr unsigned character = bits(Kind::character);
  constexpr unsigned joint = bits(Kind::joint);
  constexpr unsigned query = bits(Kind::query);
  constexpr unsigned world = 0;
  static const std::vector<PropertyGuide> guides{
      {all_kinds, "exists",
       "1 from when it is spawned until it is destroyed. It is the only one that may always be read."},
      {bits(Kind::body, Kind::collider, Kind::joint, Kind::area), "enabled", "Its `enabled` key, as last set."},
      {bits(Kind::body, Kind::area), "x y", "The place of its origin."},
      {bits(Kind::body, Kind::area), "angle", "In radians. It goes on rising through whole turns."},
      {body, "vx vy speed", "The velocity of its centre of mass, and the size of that."},
      {body, "omega", "Its angular velocity, in radians a second."},
      {body, "center_x center_y", "The place of its centre of mass."},
      {body, "mass inertia", "Its mass, and its moment of inertia about the centre of mass."},
      {body, "width height", "Of the box around its colliders, along its own axes. A plane doesn't count."},
      {body, "fixed_rotation bullet", "Those keys, as 1 or 0."},
      {body, "awake", "0 while it sleeps."},
      {bits(Kind::body, Kind::collider), "contacts", "How many solid contacts it has."},
      {character, "x y", "Its centre. Its feet are `length / 2 + radius` below that."},
      {character, "vx vy speed",
       "How it really moved in the last frame, with its platform's motion and any step up or down."},
      {character, "grounded", "1 while it stands on something that is no steeper than `max_slope`."},
      {character, "ground_normal_x ground_normal_y", "The normal of that ground. In the air it points straight up."},
      {character, "wall",
       "1 if it touches something too steep to walk on at its +x side, −1 at its −x side, and otherwise 0. With a wall "
       "on each side, it is the one that it walks into."},
      {character, "ceiling", "1 if its head touches something."},
      {character, "crushed",
       "1 while a kinematic body has left it no room, and is more than 15% of its radius inside it."},
      {joint, "angle", "How far `b` has turned against `a`, from the reference angle."},
      {joint, "length",
       "The distance between its anchors. For a pulley, the whole rope: `length_a + ratio × length_b`."},
      {joint, "translation",
       "How far `b` has slid along the axis, or how much longer a pulley's `b` side has become. For other joints, "
       "`length`."},
      {joint, "speed",
       "How fast `b` turns against `a`, for `revolute`, `wheel` and `gear`. For the others, how fast it moves: along "
       "the axis or the rope, if there is one."},
      {joint, "force torque", "The size of its reaction in the last step."},
      {joint, "error", "How far its anchors are from where it allows them to be."},
      {query, "hit count", "Whether it hit anything when it last ran, and how many things."},
      {query, "x y", "The point of the nearest hit."},
      {query, "normal_x normal_y", "The normal of the surface there."},
      {query, "distance fraction", "How far a cast went to that hit, and that as a share of its whole length."},
      {world, "bodies awake", "How many bodies aren't static, and how many of those are awake."},
      {world, "contacts", "How many solid contacts there are."},
      {world, "gravity_x gravity_y", "Gravity, as last set."},
      {world, "momentum_x momentum_y", "The sum of mass times velocity, over the enabled bodies."},
      {world, "kinetic_energy energy",
       "Their energy of motion, and that plus their potential energy in gravity, which is 0 at the origin."},
      {world, "max_penetration",
       "The deepest overlap of two shapes, by the solver's own measure. That counts the "
       "[skin](box2d-habits.md), so resting bodies show about 0.005 m."},
      {world, "max_joint_error", "The greatest `error` of any joint."},
      {world, "number", "Which of a program's worlds this is, from 0."},
  };
  return guides;
}

namespace {

// With no kinds, the world's.
Strings property_names(unsigned kinds) {
  Strings names;
  for (const PropertyGuide& guide : property_guides()) {
    if (guide.kinds == kinds || (guide.kinds & kinds) != 0)
      std::ranges::move(split(guide.names, ' '), std::back_inserter(names));
  }
  return names;
}

}  // namespace

const Strings& properties_of(Kind kind) {
  static const std::vector<Strings> lists = [] {
    std::vector<Strings> all;
    for (std::size_t each = 0; each < words<Kind>().size(); ++each) all.push_back(property_names(bits(each)));
    return all;
  }();
  return lists.at(static_cast<std::size_t>(kind));
}

const Strings& world_properties() {
  static const Strings list = property_names(0);
  return list;
}

unsigned kinds_with(const std::string& property) {
  static const auto index = [] {
    std::unordered_map<std::string, unsigned> map;
    for (std::size_t kind = 0; kind < words<Kind>().size(); ++kind) {
      for (const std::string& name : properties_of(static_cast<Kind>(kind))) map[name] |= bits(kind);
    }
    return map;
  }();
  const auto found = index.find(property);
  return found != index.end() ? found->second : 0;
}

bool binds_it(const Term& term) {
  return term.op == Term::Op::call && (term.name == "sum" || term.name == "least" || term.name == "most");
}

unsigned kinds_of_it(const Term& term) {
  if (term.op == Term::Op::name) return term.name == "it" ? kinds_with(term.property) : all_kinds;
  unsigned kinds = all_kinds;
  if (binds_it(term)) return kinds;
  for (const Term& argument : term.arguments) kinds &= kinds_of_it(argument);
  return kinds;
}

bool reads_it(const Term& term) {
  if (term.op == Term::Op::name || term.op == Term::Op::text) return term.name == "it";
  // The selector of sum, least and most is outside the `it` that they bind.
  return binds_it(term) ? reads_it(term.arguments[0]) : std::ranges::any_of(term.arguments, reads_it);
}

}  // namespace restep
