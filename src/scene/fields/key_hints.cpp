#include "scene/fields/key_hints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace restep {

namespace {

// Our key, and then what others call it, in lower case with no separators.
constexpr std::array other_names{
    "size halfwidth halfheight halfextents halfsize extents width height hx hy w h dimensions",
    "bullet ccd isbullet ccdenabled continuous motionquality",
    "position pos translation location x y center",
    "angle rotation rot orientation",
    "velocity linearvelocity linvel vel vx vy speed",
    "angular_velocity angvel omega spin",
    "restitution bounce bounciness elasticity",
    "sensor issensor trigger istrigger",
    "type bodytype motiontype kind static dynamic kinematic isstatic iskinematic",
    "fixed_rotation lockrotation lockrotations freezerotation",
    "can_sleep allowsleep allowsleeping",
    "enabled active isenabled",
    "gravity_scale gravityfactor",
    "linear_damping damping drag",
    "category categorybits memberships",
    "mask maskbits filter",
    "group groupindex",
    "points vertices verts",
    "radius r diameter",
    "length halfheight height restlength",
    "collider colliders fixture fixtures",
    "a bodya body1",
    "b bodyb body2 body",
    "joint_a joint1",
    "joint_b joint2",
    "ground_a groundanchora",
    "ground_b groundanchorb",
    "before prevvertex",
    "after nextvertex",
    "vars var variables",
    "anchor_a localanchora",
    "anchor_b localanchorb",
    "limits lowerangle upperangle lowertranslation uppertranslation limit",
    "hertz frequency frequencyhz",
    "do type action",
    "target body",
    "at frame time",
    "frames steps duration",
    "rate hz fps timestep dt",
    "units_per_meter pixelspermeter ppm unitspermetre scale",
    "center_of_mass centreofmass",
    "body bodies",
    "query queries",
    "expect expects expectation expectations assert",
};

std::string squeezed(const std::string& key) {
  return replace_all(replace_all(replace_all(lower(key), "_", ""), "-", ""), " ", "");
}

}  // namespace

std::string key_hint(const std::string& key, const Strings& keys) {
  const auto offer = [](const std::string& ours) { return fmt::format("; did you mean `{}`?", ours); };
  const std::string wanted = squeezed(key);
  for (const std::string& ours : keys) {
    if (ours != key && squeezed(ours) == wanted) return offer(ours);
  }
  for (const char* line : other_names) {
    const Strings names = split(line, ' ');
    if (std::ranges::count(keys, names[0]) != 0 && std::find(names.begin() + 1, names.end(), wanted) != names.end())
      return offer(names[0]);
  }
  if (std::ranges::count(split("frames seed description include format inputs stop_when", ' '), key) != 0)
    return "; it belongs at the top of the file, above the first table";
  std::string hint = did_you_mean(key, keys);
  if (hint.empty() && key == "gravity") return "; it belongs under [world]";
  if (hint.empty() && (key == "rate" || key == "substeps")) return "; it belongs under [solver]";
  constexpr std::size_t short_list = 20;
  return hint.empty() && keys.size() <= short_list ? "; it has " + join(keys, ", ") : hint;
}

std::string word_hint(const std::string& word, const Strings& ours) {
  static const std::map<std::string, std::string> theirs{
      {"weld", "fixed"}, {"edge", "segment"}, {"loop", "chain"}, {"hinge", "revolute"}, {"slider", "prismatic"}};
  const auto found = theirs.find(word);
  if (found == theirs.end() || std::ranges::count(ours, found->second) == 0) return did_you_mean(word, ours);
  return fmt::format("; did you mean `{}`{}?", found->second, word == "loop" ? ", with `loop = true`" : "");
}

}  // namespace restep
