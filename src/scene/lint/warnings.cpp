#include "scene/lint/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scene/spec/shapes.hpp"

namespace restep {

namespace {

void warn_of_mass_ratio(Scene& scene) {
  constexpr double most = 100;
  const auto mass = [&](const std::string& name) {
    const auto found = scene.ids.find(name);
    if (found == scene.ids.end()) return 0.0;
    const BodyPlan& plan = scene.bodies[scene.entries[found->second - 1].index];
    return plan.body.type == Motion::dynamic ? mass_of(plan.body, colliders_of(plan), scene).area : 0;
  };
  for (const auto& [joint, at] : scene.joints) {
    const double a = mass(joint.a);
    const double b = mass(joint.b);
    if (a == 0 || b == 0 || std::max(a / b, b / a) <= most) continue;
    scene.warnings.push_back(warning_at(at, fmt::format("the mass ratio across `{}` is {:.0f}; above {} a joint "
                                                        "stretches, so even the masses out or raise `substeps`",
                                                        joint.name, std::max(a / b, b / a), most)));
    return;
  }
}

void warn_of_pixels(Scene& scene) {
  if (scene.world.units_per_meter != 1) return;
  constexpr double huge = 15;  // Box2D is tuned for moving entities of 0.1 to 10 m.
  const BodyPlan* example = nullptr;
  int lead = 0;  // Of huge bodies over the others.
  for (const BodyPlan& plan : scene.bodies) {
    if (plan.body.type != Motion::dynamic || plan.colliders.empty()) continue;
    Bounds bounds;
    for (const Convex& piece : solid_pieces(plan.colliders[0].shape)) bounds.add(piece.bounds());
    const Vec size = bounds.high - bounds.low;
    const bool is_huge = std::min(size.x, size.y) >= huge / 3 && length(size) >= huge;
    if (is_huge && example == nullptr) example = &plan;
    lead += is_huge ? 1 : -1;
    if (lead < -100) return;
  }
  if (example == nullptr || lead < 0) return;
  scene.warnings.push_back(warning_at(
      example->at, "these sizes look like pixels, but they are read as metres; set `units_per_meter` under [world]"));
}

void warn_of_still_bodies(Scene& scene) {
  for (const BodyPlan& plan : scene.bodies) {
    if (plan.body.type != Motion::fixed || (plan.body.velocity == Vec{} && plan.body.angular_velocity == 0)) continue;
    scene.warnings.push_back(warning_at(
        plan.at,
        fmt::format("`{}` is static, so its velocity is ignored; make it kinematic, or give it a `surface_speed`",
                    plan.body.name)));
    return;
  }
}

void warn_of_fixed_draws(Scene& scene) {
  std::set<std::pair<const SourceFile*, int>> warned;  // A repeated table is warned of once.
  const auto check = [&](const Formula& formula) {
    const auto is_draw = [](const Term& term) { return term.op == Term::Op::call && term.name == "random"; };
    if (!formula || !any_term(*formula.term, is_draw) || !warned.emplace(formula.at.file, formula.at.line).second)
      return;
    scene.warnings.push_back(warning_at(formula.at,
                                        "`random` gives the same number at every frame in a probe; "
                                        "for inputs that change as the scene runs, draw them in an action"));
  };
  for (const Probe& probe : scene.probes) check(probe.formula);
}

// Only the outline of solid tiles blocks, so a character that starts inside them is shut in.
void warn_of_buried_characters(Scene& scene) {
  Points centers;
  for (const Placed<Character>& placed : scene.characters) centers.push_back(placed.spec.position);
  if (centers.empty()) return;
  const std::vector<int> turns = winding_numbers(solid_outlines(scene), centers);
  for (std::size_t i = 0; i < centers.size(); ++i) {
    if (turns[i] == 0) continue;
    const auto& [character, at] = scene.characters[i];
    const Vec center = centers[i] * scene.world.units_per_meter;
    scene.warnings.push_back(warning_at(
        at, fmt::format("`{}` starts inside the level's solid tiles, and may be shut in there; its `position`, "
                        "[{:g}, {:g}], is its centre and not its feet",
                        character.name, center.x, center.y)));
    return;
  }
}

}  // namespace

void add_warnings(Scene& scene) {
  warn_of_fixed_draws(scene);
  if (!scene.world.flags().is_written_by_hand) return;
  warn_of_mass_ratio(scene);
  warn_of_pixels(scene);
  warn_of_still_bodies(scene);
  warn_of_buried_characters(scene);
}

}  // namespace restep
