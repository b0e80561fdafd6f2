#include "sim/surroundings.hpp"

namespace restep {

namespace {

// Sideways it may come this much closer than its skin, so that it doesn't graze the floor that it rests on.
constexpr double slack = 0.001;

bool blocks(const Piece& piece, Vec normal) { return !piece.one_way || dot(normal, piece.up) > 0.3; }

}  // namespace

Surroundings::Surroundings(const Run& run, Id id, double reach)
    : character(run.things.get<Character>(id)),
      up{0, run.scene.world.up()},
      least_rise_(std::max(Pose::at({}, character.max_slope).x_axis.x - 1e-5, 0.01)) {
  const Walker& walker = run.state.walkers.at(id);
  const Surface surface = surface_of(collider_of(character), run.scene);
  const Convex own = capsule(walker.position);
  for (const Piece& piece : run.world.pieces_within(own.bounds().grown(reach + 0.1))) {
    if (piece.sensor || piece.body == id || !piece.filter.meets({.category = surface.category, .mask = surface.mask}))
      continue;
    if (piece.one_way) {
      // What it is already inside, it is passing through; but a lift may have risen into its feet in this frame.
      const double risen =
          std::max(0.0, dot(run.world.body(piece.body).velocity_at(walker.position), piece.up)) * run.dt();
      if (gap(piece.shape, own).distance < -0.005 - risen ||
          std::ranges::count(walker.dropping_through, piece.collider) != 0)
        continue;
    }
    pieces_.push_back(piece);
    bounds_.push_back(piece.shape.bounds());
  }
}

std::optional<Obstruction> Surroundings::first_hit(const Convex& mover, Vec motion, double margin, Id ignored,
                                                   bool static_only) const {
  Bounds path = mover.bounds();
  path.add(mover.shifted(motion).bounds());
  path = path.grown(margin);
  std::optional<Obstruction> first;
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    const Piece& piece = pieces_[i];
    if (piece.body == ignored || (static_only && piece.motion != Motion::fixed) || !bounds_[i].overlaps(path)) continue;
    const std::optional<Impact> impact = cast(mover, motion, piece.shape, margin);
    if (impact && blocks(piece, impact->gap.normal) && (!first || impact->fraction < first->fraction))
      first = {.piece = &piece, .gap = impact->gap, .fraction = impact->fraction};
  }
  return first;
}

std::optional<Obstruction> Surroundings::sweep(Vec from, Vec motion, Id ignored) const {
  return first_hit(capsule(from), motion, character_skin - slack, ignored, false);
}

std::optional<Obstruction> Surroundings::drop(Vec from, double depth) const {
  std::optional<Obstruction> hit = sweep(from, up * -depth);
  if (hit && is_walkable(hit->gap.normal))
    hit->fraction = std::max(0.0, hit->fraction - slack / dot(hit->gap.normal, up) / depth);
  return hit;
}

std::vector<Obstruction> Surroundings::near(Vec at, double within) const {
  const Convex own = capsule(at);
  const Bounds reach = own.bounds().grown(character_skin + std::max(within, 0.0));
  std::vector<Obstruction> found;
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    if (!bounds_[i].overlaps(reach)) continue;
    const Gap between = gap(pieces_[i].shape, own);
    if (between.distance <= character_skin + within && blocks(pieces_[i], between.normal))
      found.push_back({.piece = &pieces_[i], .gap = between});
  }
  return found;
}

// A round foot meets a step's corner at a steep angle, though the step is level. A short ray just past it tells.
std::optional<Vec> Surroundings::ledge_normal(const Obstruction& corner) const {
  if (dot(corner.gap.normal, up) < 0.02) return std::nullopt;
  const Vec above = corner.gap.point + Vec{corner.gap.normal.x > 0 ? -0.005 : 0.005, 0} + up * 0.03;
  const std::optional<Obstruction> top = first_hit(Convex::circle(above, 0), up * -0.06, 0, no_id, false);
  // On a steep face just below its top, the ray finds the top too; only a true corner turns the normal with the foot.
  const bool at_corner = std::ranges::any_of(corner.piece->shape.core(),
                                             [&](Vec point) { return length(point - corner.gap.point) < 1e-6; });
  return at_corner && top && top->fraction > 0 && is_walkable(top->gap.normal) ? std::optional(top->gap.normal)
                                                                               : std::nullopt;
}

std::optional<Obstruction> Surroundings::support(Vec at, bool on_ledges, double within) const {
  std::vector<Obstruction> touched = near(at, within);
  std::erase_if(touched, [&](const Obstruction& o) { return dot(o.gap.normal, up) < -0.01; });
  // The nearest, since the next tile's corner shows a tilted normal where the ground is straight.
  std::ranges::stable_sort(touched, {}, [](const Obstruction& o) { return o.gap.distance; });
  for (const Obstruction& o : touched) {
    if (is_walkable(o.gap.normal)) return o;
  }
  for (Obstruction o : touched) {
    const std::optional<Vec> top = on_ledges ? ledge_normal(o) : std::nullopt;
    o.gap.normal = top.value_or(o.gap.normal);
    if (top) return o;
  }
  // Wedged between two steep slopes it can't fall, so it stands.
  for (Obstruction o : touched) {
    const auto opposes = [&](const Obstruction& other) { return other.gap.normal.x * o.gap.normal.x < 0; };
    if (dot(o.gap.normal, up) < 0.02 || std::ranges::none_of(touched, opposes)) continue;
    o.gap.normal = up;
    return o;
  }
  return std::nullopt;
}

// Box2D pushes a dynamic body out of a character, so a character gives way only to one that it stands on.
std::optional<Obstruction> Surroundings::deepest(Vec at, bool fixed) const {
  std::optional<Obstruction> worst;
  for (const Obstruction& o : near(at, -2 * slack)) {
    if ((o.piece->motion == Motion::fixed) != fixed ||
        (o.piece->motion == Motion::dynamic && !is_walkable(o.gap.normal)))
      continue;
    if (!worst || o.gap.distance < worst->gap.distance) worst = o;
  }
  return worst;
}

Vec Surroundings::recover(Vec at) const {
  const auto way_out = [](const Obstruction& o) { return o.gap.normal * (character_skin - o.gap.distance); };
  constexpr double harmless = -0.005;
  if (const std::optional<Obstruction> first = deepest(at, true)) {
    Vec moved = at;
    std::optional<Obstruction> worst = first;
    for (int round = 0; round < 12 && worst; ++round) worst = deepest(moved += way_out(*worst), true);
    // In a gap barely its own size, pushing from side to side would only make it shiver.
    if (!worst || (first->gap.distance < harmless && worst->gap.distance >= harmless)) {
      at = moved;
    } else if (first->gap.distance < harmless) {
      at = search_for_room(at);
    }
  }
  // What moves may shove it, but not into what is static.
  for (int round = 0; round < 4; ++round) {
    const std::optional<Obstruction> worst = deepest(at, false);
    if (!worst) break;
    Vec shove = way_out(*worst);
    for (int slide = 0; slide < 3; ++slide) {
      const std::optional<Obstruction> hit = first_hit(capsule(at), shove, character_skin - slack, no_id, true);
      at += shove * (hit ? hit->fraction : 1);
      if (!hit) break;
      shove = (shove - hit->gap.normal * dot(shove, hit->gap.normal)) * (1 - hit->fraction);
    }
  }
  return at;
}

Vec Surroundings::search_for_room(Vec at) const {
  const double height = character.length + 2 * character.radius;
  constexpr int rings = 24;
  constexpr int spokes = 16;
  for (int ring = 1; ring <= rings; ++ring) {
    for (int spoke = 0; spoke < spokes; ++spoke) {
      const int from_top = (spoke + 1) / 2 * (spoke % 2 == 0 ? 1 : -1);
      const Vec place = at + Pose::at({}, 2 * pi * from_top / spokes).turn(up) * (height * ring / rings);
      if (!deepest(place, true)) return place;
    }
  }
  return at;
}

}  // namespace restep
