#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "scene/spec/shapes.hpp"
#include "sim/buoyancy.hpp"
#include "sim/run.hpp"

namespace restep {

namespace {

// Near exp(-x), in arithmetic that is the same on every processor.
double decay(double x) { return 1 / (1 + x * (1 + x * (0.5 + x / 6))); }

void act_on_body(Run& run, const Area& area, const std::vector<Points>& windows, std::uint32_t layers, Id id) {
  const BodyInfo body = run.world.body(id);
  const bool pushes = area.force != Vec{} || area.attract != 0;
  if (!body.awake && !pushes) return;
  const auto substeps = static_cast<double>(run.scene.solver.substeps);
  Immersion immersion{.body = body,
                      .fluid = windows,
                      .fluid_density = area.fluid_density,
                      .gravity = run.world.gravity(),
                      .step_time = run.dt() / substeps,
                      .drag = area.drag};
  double whole = 0;
  for (const Piece& piece : run.world.pieces_of(id)) {
    if (piece.sensor) continue;
    Points outline = piece.shape.polygon();
    whole += signed_area(outline);
    if ((piece.filter.category & layers) != 0 || layers == ~0U) immersion.outlines.push_back(std::move(outline));
  }
  const Moments inside = immersion.submerged();
  const bool is_stiff = area.fluid_density > 0 && immersion.is_stiff();
  if (inside.area > 0) {
    const Vec lift = is_stiff ? Vec{} : immersion.gravity * (-area.fluid_density * inside.area);
    run.world.apply_force(id, area.force + normalized(area.position - body.center) * area.attract + lift,
                          cross(inside.centroid - body.center, lift), pushes);
    if (area.drag != 0 || area.angular_drag != 0) {
      const double exposure = std::min(inside.area / whole, 1.0) * run.dt() / substeps;
      run.world.set_velocity(id, body.velocity * decay(area.drag * exposure),
                             body.omega * decay(area.angular_drag * exposure));
    }
  }
  if (!is_stiff) return;
  immersion.body = run.world.body(id);
  const Lift lift = implicit_lift(immersion, run.world.load_on(id, -normalized(immersion.gravity)));
  if (lift.force != Vec{}) run.world.apply_force(id, lift.force, lift.torque, false);
}

// Whether the piece could get into `bounds` within a frame.
bool may_reach(const Run& run, const Piece& piece, const Bounds& bounds) {
  const BodyInfo body = run.world.body(piece.body);
  const Bounds own = piece.bounds;
  const double arm = length(own.high - body.center) + length(own.high - own.low);
  const double acceleration = length(run.world.gravity() * body.gravity_scale + body.force / body.mass);
  return own.grown((length(body.velocity) + std::abs(body.omega) * arm + acceleration * run.dt()) * run.dt())
      .overlaps(bounds);
}

}  // namespace

const Areas::Region& Areas::region_of(Id area) {
  const auto [entry, is_new] = regions_.try_emplace(area);
  Region& region = entry->second;
  if (is_new) {
    const Area& spec = run_.entities.get<Area>(area);
    constexpr int sides = 96;
    for (const Convex& piece : solid_pieces(spec.shape)) {
      region.outlines.push_back(piece.placed(Pose::at(spec.position, spec.angle)).polygon(sides));
      region.bounds.add(bounds_of(region.outlines.back()));
    }
  }
  return region;
}

void Areas::apply() {
  Run& run = run_;
  for (Id id = first_, end = first_query_id(run.scene); id < end; ++id) {
    if (!run.entities.exists(id)) continue;
    const Area& area = run.entities.get<Area>(id);
    if (!area.enabled) continue;
    const Region& region = region_of(id);
    // A light body feels a fluid in the step in which it enters, and Box2D moves nothing further than this in a step.
    const double approach = area.fluid_density > 0 ? 2 : 0;
    // Only a push acts on a sleeper.
    const PieceChoice choice{.only_dynamic = true, .only_awake = area.force == Vec{} && area.attract == 0};
    SmallVector<Id, 16> bodies;
    for (const Piece* piece : run.world.pieces_within(region.bounds.grown(approach), choice)) {
      if (approach == 0 || may_reach(run, *piece, region.bounds)) bodies.push_back(piece->body);
    }
    std::ranges::sort(bodies);
    for (const Id body : std::span(bodies.begin(), std::unique(bodies.begin(), bodies.end())))
      act_on_body(run, area, region.outlines, layer_bits(area.layers, run.scene), body);
  }
}

bool Areas::may_float(Id body) {
  for (Id id = first_, end = first_query_id(run_.scene); id < end; ++id) {
    if (!run_.entities.exists(id)) continue;
    const Area& area = run_.entities.get<Area>(id);
    if (!area.enabled || area.fluid_density == 0) continue;
    for (const Piece& piece : run_.world.pieces_of(body)) {
      if (piece.bounds.overlaps(region_of(id).bounds)) return true;
    }
  }
  return false;
}

void Areas::disturb(Id area) {
  run_.world.wake_within(region_of(area).bounds);
  regions_.erase(area);
}

}  // namespace restep
