#include "sim/character/collision.hpp"

#include <algorithm>
#include <cmath>

namespace restep {

namespace {

using tolerance::slack;

bool blocks(const Piece& piece, Vec normal) {
  return !piece.one_way || dot(normal, piece.up) > tolerance::one_way_cosine;
}

// Whether its point is only a seam in a surface that comes nearer elsewhere, so that its normal means nothing.
// `all` is sorted, nearest first.
bool is_seam(const CharacterHit& o, const CharacterHits& all) {
  const Convex point = Convex::circle(o.gap.point, 0);
  const Bounds around = point.bounds().grown(2 * tolerance::on_surface);
  for (const CharacterHit& other : all) {
    if (other.gap.distance >= o.gap.distance - tolerance::same_point) break;
    if (other.piece->bounds.overlaps(around) && gap(other.piece->shape, point).distance < tolerance::on_surface)
      return true;
  }
  return false;
}

// As in Box2D, a chain's edge ignores what has its centre on the edge's left.
bool is_behind_chain(const Run& run, const Piece& piece, Vec center) {
  if (piece.shape.count != 2 || piece.shape.radius > 0 ||
      run.entities.get<Collider>(piece.collider).shape.type != ShapeType::chain)
    return false;
  return cross(piece.shape.points[1] - piece.shape.points[0], center - piece.shape.points[0]) > 0;
}

bool is_static(const Piece& piece) { return piece.motion == Motion::fixed; }
constexpr auto anything = [](const auto& /*piece_or_hit*/) { return true; };

Vec depenetration(const CharacterHit& o) { return o.gap.normal * (tolerance::skin - o.gap.distance); }

}  // namespace

CharacterCollision::CharacterCollision(const Run& run, Id id, const Character& spec, double reach)
    : character(spec),
      up{0, run.scene.world.up() * (run.characters[id].upside_down ? -1 : 1)},
      gaps_(run.characters.gaps()),
      pieces_(
          run.world.pieces_within(capsule(run.characters[id].position).bounds().grown(reach + tolerance::search_margin),
                                  {.sensors = false, .except = id})),
      least_rise_(std::max(Pose::at({}, character.max_slope).x_axis.x - tolerance::slope_rounding,
                           tolerance::least_ground_cosine)) {
  const CharacterState& state = run.characters[id];
  heading_ = state.drive ? state.drive->x : state.walk;
  const Filter filter = run.world.filter_of(id);
  gaps_.make_room_for(pieces_.size());
  const Capsule own = capsule(state.position);
  erase_where(pieces_, [&](const Piece* piece) {
    if (!piece->filter.meets(filter) || is_behind_chain(run, *piece, state.position)) return true;
    if (!piece->one_way) return false;
    if (std::ranges::count(state.dropping_through, piece->collider) != 0) return true;
    if (!piece->bounds.overlaps(own.bounds())) return false;
    // What it is already inside, it is passing through; but a lift may have risen into its feet in this frame.
    const double risen =
        std::max(0.0, dot(run.world.body(piece->body).velocity_at(state.position), piece->up)) * run.dt();
    return gaps_.between(*piece, own).distance < -tolerance::harmless_overlap - risen;
  });
}

std::optional<CharacterHit> CharacterCollision::obstruction_by(const Piece& piece, const Capsule& mover, Vec motion,
                                                               double margin) const {
  const std::optional<Impact> impact =
      cast([&](Vec shift) { return gaps_.between(piece, mover.shifted(shift)); }, motion, margin);
  if (!impact || !blocks(piece, impact->gap.normal)) return std::nullopt;
  return CharacterHit{.piece = &piece, .gap = impact->gap, .fraction = impact->fraction};
}

template <class Includes, class Counts>
std::optional<CharacterHit> CharacterCollision::first_hit(const Capsule& mover, Vec motion, double margin,
                                                          const Includes& includes, const Counts& counts) const {
  Bounds path = mover.bounds();
  path.add(mover.shifted(motion).bounds());
  path = path.grown(margin);
  std::optional<CharacterHit> first;
  for (const Piece* piece : pieces_) {
    if (!piece->bounds.overlaps(path) || !includes(*piece)) continue;
    const std::optional<CharacterHit> hit = obstruction_by(*piece, mover, motion, margin);
    if (hit && (!first || hit->fraction < first->fraction) && counts(*hit)) first = hit;
  }
  return first;
}

std::optional<CharacterHit> CharacterCollision::sweep(Vec from, Vec motion, Id ignored) const {
  return first_hit(
      capsule(from), motion, tolerance::skin - slack, [&](const Piece& piece) { return piece.body != ignored; },
      anything);
}

std::optional<CharacterHit> CharacterCollision::sweep_walking(Vec from, Vec motion, bool enters_ledges) const {
  return first_hit(capsule(from), motion, tolerance::skin - slack, anything,
                   [&](const CharacterHit& o) { return !is_rider(o) && !(enters_ledges && is_entering(o)); });
}

bool CharacterCollision::is_entering(const CharacterHit& o) const {
  return o.piece->one_way && heading_ * o.gap.normal.x < 0 && !is_walkable(o.gap.normal) &&
         !o.piece->shape.has_face_towards(o.gap.normal);
}

std::optional<CharacterHit> CharacterCollision::sweep_against(const Piece& piece, Vec from, Vec motion) const {
  return obstruction_by(piece, capsule(from), motion, tolerance::skin - slack);
}

std::optional<CharacterHit> CharacterCollision::drop(Vec from, double depth) const {
  std::optional<CharacterHit> hit = sweep(from, up * -depth);
  if (hit && is_walkable(hit->gap.normal))
    hit->fraction = std::max(0.0, hit->fraction - slack / dot(hit->gap.normal, up) / depth);
  return hit;
}

template <class Includes>
CharacterHits CharacterCollision::near(Vec at, double within, const Includes& includes) const {
  const Capsule own = capsule(at);
  const Bounds reach = own.bounds().grown(tolerance::skin + std::max(within, 0.0));
  CharacterHits found;
  for (const Piece* piece : pieces_) {
    if (!piece->bounds.overlaps(reach) || !includes(*piece)) continue;
    const Gap& between = gaps_.between(*piece, own);
    if (between.distance <= tolerance::skin + within && blocks(*piece, between.normal))
      found.push_back({.piece = piece, .gap = between});
  }
  return found;
}

CharacterHits CharacterCollision::near(Vec at, double within) const { return near(at, within, anything); }

CharacterHits CharacterCollision::near_dynamic(Vec at, double within) const {
  return near(at, within, [](const Piece& piece) { return piece.motion == Motion::dynamic; });
}

// A round foot meets a step's corner at a steep angle, though the step is level. A short ray just past it tells.
std::optional<Vec> CharacterCollision::ledge_normal(const CharacterHit& corner) const {
  // On a steep face just below its top, the ray finds the top too; only a true corner turns the normal with the foot.
  const auto is_touched = [&](Vec point) { return length(point - corner.gap.point) < tolerance::same_point; };
  if (std::ranges::none_of(corner.piece->shape.core(), is_touched)) return std::nullopt;
  const Vec above = corner.gap.point + Vec{corner.gap.normal.x > 0 ? -1.0 : 1.0, 0} * tolerance::ledge_ray_inset +
                    up * tolerance::ledge_ray_height;
  const Capsule start{.foot = above, .head = above};
  // From inside the ground, the ray would take a seam between its pieces for a surface.
  const auto buries = [&](const Piece* piece) {
    return !piece->one_way && piece->bounds.overlaps(start.bounds().grown(slack)) &&
           gaps_.between(*piece, start).distance < 0;
  };
  if (std::ranges::any_of(pieces_, buries)) return std::nullopt;
  const std::optional<CharacterHit> top =
      first_hit(start, up * (-2 * tolerance::ledge_ray_height), 0, anything, anything);
  return top && top->fraction > 0 && is_walkable(top->gap.normal) ? std::optional(top->gap.normal) : std::nullopt;
}

std::optional<CharacterHit> CharacterCollision::support(Vec at, bool on_ledges, double within) const {
  CharacterHits all = near(at, within);
  if (all.size() == 0) return std::nullopt;
  if (all.size() == 1 && is_walkable(all[0].gap.normal)) return all[0];
  // The nearest, since the next tile's corner shows a tilted normal where the ground is straight.
  std::ranges::stable_sort(all, {}, [](const CharacterHit& o) { return o.gap.distance; });
  // The test for a seam looks at all the others, so it comes last.
  const auto may_bear = [&](const CharacterHit& o) {
    return dot(o.gap.normal, up) >= tolerance::bearing_cosine && !is_seam(o, all);
  };
  for (const CharacterHit& o : all) {
    if (is_walkable(o.gap.normal) && !is_seam(o, all)) return o;
  }
  for (CharacterHit o : all) {
    const std::optional<Vec> top = on_ledges && may_bear(o) ? ledge_normal(o) : std::nullopt;
    o.gap.normal = top.value_or(o.gap.normal);
    if (top) return o;
  }
  // Wedged between two steep slopes it can't fall, so it stands.
  for (CharacterHit o : all) {
    const auto opposes = [&](const CharacterHit& other) {
      return other.gap.normal.x * o.gap.normal.x < 0 && dot(other.gap.normal, up) >= tolerance::overhang_cosine &&
             !is_seam(other, all);
    };
    if (!may_bear(o) || std::ranges::none_of(all, opposes)) continue;
    o.gap.normal = up;
    return o;
  }
  return std::nullopt;
}

std::optional<CharacterHit> CharacterCollision::ground_of(const CharacterState& state) const {
  if (!state.grounded) return std::nullopt;
  return support(state.position, true, tolerance::still_on_ground);
}

// Box2D pushes a dynamic body out of a character, so a character gives way only to one that it stands on.
std::optional<CharacterHit> CharacterCollision::deepest(Vec at, bool fixed) const {
  std::optional<CharacterHit> worst;
  for (const CharacterHit& o : near(at, -2 * slack, [&](const Piece& piece) { return is_static(piece) == fixed; })) {
    if (is_rider(o) || is_entering(o) || (o.piece->motion == Motion::dynamic && !is_walkable(o.gap.normal))) continue;
    if (!worst || o.gap.distance < worst->gap.distance) worst = o;
  }
  return worst;
}

Vec CharacterCollision::leave_static(Vec at) const {
  constexpr double harmless = -tolerance::harmless_overlap;
  constexpr int most_rounds = 12;
  const std::optional<CharacterHit> first = deepest(at, true);
  if (!first) return at;
  Vec moved = at;
  std::optional<CharacterHit> worst = first;
  int rounds = 0;
  for (; rounds < most_rounds && worst; ++rounds) worst = deepest(moved += depenetration(*worst), true);
  // In a gap barely its own size, pushing from side to side would only make it shiver.
  if (first->gap.distance >= harmless) return worst ? at : moved;
  if (worst && worst->gap.distance < harmless) return search_for_room(at, HUGE_VAL).value_or(at);
  // Each piece's own short way out may lead into the next, and so along a whole row of tiles.
  return rounds > 1 ? search_for_room(at, length(moved - at)).value_or(moved) : moved;
}

Vec CharacterCollision::recover(Vec at) const {
  at = leave_static(at);
  // What moves may shove it, but not into what is static.
  for (int round = 0; round < 4; ++round) {
    const std::optional<CharacterHit> worst = deepest(at, false);
    if (!worst) break;
    Vec shove = depenetration(*worst);
    for (int slide = 0; slide < 3; ++slide) {
      const std::optional<CharacterHit> hit =
          first_hit(capsule(at), shove, tolerance::skin - slack, is_static, anything);
      at += shove * (hit ? hit->fraction : 1);
      if (!hit) break;
      shove = (shove - hit->gap.normal * dot(shove, hit->gap.normal)) * (1 - hit->fraction);
    }
  }
  return at;
}

// Whether a dynamic body overhead would meet something immovable before it was clear of the capsule.
bool CharacterCollision::is_pinned(const CharacterHit& o) const {
  return o.piece->motion == Motion::dynamic && is_ceiling(o.gap.normal) &&
         std::ranges::any_of(pieces_, [&](const Piece* roof) {
           if (roof->motion == Motion::dynamic || roof->one_way || !roof->filter.meets(o.piece->filter)) return false;
           const std::optional<Impact> hit = cast(o.piece->shape, -depenetration(o), roof->shape);
           return hit && is_ceiling(hit->gap.normal);
         });
}

std::optional<Vec> CharacterCollision::room_near(Vec at, double reach) const {
  constexpr int most_pushes = 8;
  Vec place = at;
  for (int push = 0; push <= most_pushes && length(place - at) <= reach; ++push) {
    CharacterHits overlaps = near(place, -2 * slack);
    // It may grow up through a one-way collider, but not sink into one that it stands on.
    erase_where(overlaps, [&](const CharacterHit& o) {
      return (o.piece->motion == Motion::dynamic || o.piece->one_way) && (reach == 0 || !is_walkable(o.gap.normal)) &&
             !is_pinned(o);
    });
    if (overlaps.size() == 0) return place;
    place += depenetration(std::ranges::min(overlaps, {}, [](const CharacterHit& o) { return o.gap.distance; }));
  }
  return std::nullopt;
}

std::optional<Vec> CharacterCollision::search_for_room(Vec at, double reach) const {
  constexpr int rings = 48;
  constexpr int spokes = 16;
  const double spacing = 2 * (character.length + 2 * character.radius) / rings;
  for (int ring = 1; ring <= rings && (ring - 1) * spacing < reach; ++ring) {
    for (int spoke = 0; spoke < spokes; ++spoke) {
      const int from_top = (spoke + 1) / 2 * (spoke % 2 == 0 ? 1 : -1);
      const Vec outward = Pose::at({}, 2 * pi * from_top / spokes).turn(up) * spacing;
      const Vec place = at + outward * ring;
      if (deepest(place, true)) continue;
      const std::optional<CharacterHit> rim = first_hit(capsule(place), -outward, tolerance::skin, is_static, anything);
      const Vec snug = place - outward * (rim ? rim->fraction : 0);
      if (length(snug - at) < reach) return snug;
    }
  }
  return std::nullopt;
}

}  // namespace restep
