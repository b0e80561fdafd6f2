#include "scene/spec/properties.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "expr/expression.hpp"

namespace restep {

const Strings& properties_of(Kind kind) {
  static const std::map<Kind, Strings> lists{
      {Kind::body, split("x y angle vx vy omega speed center_x center_y mass inertia width height fixed_rotation "
                         "bullet awake enabled exists contacts",
                         ' ')},
      {Kind::collider, split("exists enabled contacts", ' ')},
      {Kind::character,
       split("x y vx vy speed exists grounded wall ceiling crushed ground_normal_x ground_normal_y", ' ')},
      {Kind::joint, split("exists enabled angle translation speed length force torque error", ' ')},
      {Kind::area, split("exists enabled x y angle", ' ')},
      {Kind::query, split("exists hit count x y normal_x normal_y distance fraction", ' ')},
  };
  return lists.at(kind);
}

const Strings& world_properties() {
  static const Strings list = split(
      "bodies awake contacts gravity_x gravity_y momentum_x momentum_y kinetic_energy energy max_penetration "
      "max_joint_error number",
      ' ');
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
