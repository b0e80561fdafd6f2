#include "scene/shapes.hpp"
#include "sim/run.hpp"

namespace restep {

namespace {

const std::vector<Points>& windows_of(Run& run, Id id) {
  const auto [entry, is_new] = run.area_windows.try_emplace(id);
  if (is_new) {
    const Area& area = run.things.get<Area>(id);
    constexpr int sides = 96;
    for (const Convex& piece : solid_pieces(area.shape))
      entry->second.push_back(piece.placed(Pose::at(area.position, area.angle)).polygon(sides));
  }
  return entry->second;
}

Bounds reach_of(const std::vector<Points>& windows) {
  Bounds bounds;
  for (const Points& window : windows) bounds.add(bounds_of(window));
  return bounds;
}

// Near exp(-x), in arithmetic that is the same on every processor.
double decay(double x) { return 1 / (1 + x * (1 + x * (0.5 + x / 6))); }

void act_on_body(Run& run, const Area& area, const std::vector<Points>& windows, std::uint32_t layers, Id id) {
  const BodyReading body = run.world.body(id);
  const bool pushes = area.force != Vec{} || area.attract != 0;
  if (!body.awake && !pushes) return;
  double whole = 0;
  Moments inside;
  for (const Piece& piece : run.world.pieces_of(id)) {
    if (piece.sensor) continue;
    const Points outline = piece.shape.polygon();
    whole += signed_area(outline);
    if ((piece.filter.category & layers) == 0 && layers != ~0U) continue;
    for (const Points& window : windows) inside.add(polygon_moments(intersect(outline, window)));
  }
  if (inside.area <= 0) return;
  const Vec lift = run.world.gravity() * (-area.fluid_density * inside.area);
  run.world.apply_force(id, area.force + normalized(area.position - body.center) * area.attract + lift,
                        cross(inside.centroid - body.center, lift), pushes);
  if (area.drag == 0 && area.angular_drag == 0) return;
  const double exposure =
      std::min(inside.area / whole, 1.0) * run.dt() / static_cast<double>(run.scene.solver.substeps);
  run.world.set_velocity(id, body.velocity * decay(area.drag * exposure),
                         body.omega * decay(area.angular_drag * exposure));
}

}  // namespace

void apply_areas(Run& run) {
  for (Id id = run.first_area(); id < run.first_query(); ++id) {
    if (!run.things.exists(id) || !run.things.get<Area>(id).enabled) continue;
    const Area& area = run.things.get<Area>(id);
    const std::vector<Points>& windows = windows_of(run, id);
    std::set<Id> bodies;
    run.world.sweep(reach_of(windows), {}, [&](const Piece& piece) {
      if (piece.motion == Motion::dynamic) bodies.insert(piece.body);
      return 1.0;
    });
    for (const Id body : bodies) act_on_body(run, area, windows, layer_bits(area.layers, run.scene), body);
  }
}

void wake_area(Run& run, Id area) { run.world.wake_within(reach_of(windows_of(run, area))); }

}  // namespace restep
