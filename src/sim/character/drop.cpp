#include "sim/character/drop.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "sim/character/tolerances.hpp"

namespace restep {

namespace {

double up_of(const Run& run, const CharacterState& state) {
  return state.upside_down ? -run.scene.world.up() : run.scene.world.up();
}

// The point of the piece's upper side that is nearest to `x`, with its height for y.
Vec top_near(const Piece& piece, double x, double up) {
  constexpr double probe_radius = 0.001;
  x = std::clamp(x, piece.bounds.low.x, piece.bounds.high.x);
  const double highest = std::max(piece.bounds.low.y * up, piece.bounds.high.y * up);
  const double depth = piece.bounds.high.y - piece.bounds.low.y + 2;
  const std::optional<Impact> hit =
      cast(Convex::circle({x, (highest + 1) * up}, probe_radius), {0, -depth * up}, piece.shape);
  return {x, hit ? hit->gap.point.y * up : highest};
}

// Whether `next` is beside `piece`, with a gap of less than `width`, and not a floor below it.
bool continues(const Piece& piece, const Piece& next, double width, double up) {
  const Vec there = top_near(next, (piece.bounds.low.x + piece.bounds.high.x) / 2, up);
  const Vec here = top_near(piece, there.x, up);
  const double apart = std::abs(there.x - here.x);
  return apart < width && std::abs(there.y - here.y) < tolerance::dropped_clear + apart / 2;
}

// The one-way pieces around and below it. A lift may have sunk a long way before the character catches up with it.
PieceList one_way_pieces_below(const Run& run, const Character& character, const CharacterState& state, double reach) {
  constexpr double depth = 100;
  Bounds column{.low = state.position, .high = state.position};
  column.add(state.position - Vec{0, depth * up_of(run, state)});
  PieceList pieces = run.world.pieces_within(column.grown(3 * character.radius + reach), {.sensors = false});
  erase_where(pieces, [](const Piece* piece) { return !piece->one_way; });
  return pieces;
}

bool is_dropping_through(const CharacterState& state, Id collider) {
  return std::ranges::count(state.dropping_through, collider) != 0;
}

// Whether it is falling towards those colliders, and the centre of its round foot has yet to pass their top.
bool is_still_above(const Run& run, const Character& character, const CharacterState& state) {
  if (state.grounded || state.rise > 0) return false;
  const double up = up_of(run, state);
  const double foot = state.position.y * up - character.length / 2;
  bool has_surface_below = false;
  for (const Piece* piece : one_way_pieces_below(run, character, state, 0)) {
    if (!is_dropping_through(state, piece->collider)) continue;
    const Vec top = top_near(*piece, state.position.x, up);
    if (top.y < foot) has_surface_below = true;
    if (top.y >= foot && std::abs(top.x - state.position.x) < character.radius / 2) return false;
  }
  return has_surface_below;
}

}  // namespace

void widen_drop(const Run& run, const Character& character, CharacterState& state, double distance) {
  if (!state.is_above_drop) return;
  const PieceList near = one_way_pieces_below(run, character, state, distance);
  std::vector<const Piece*> surface;
  for (const Piece* piece : near) {
    if (is_dropping_through(state, piece->collider)) surface.push_back(piece);
  }
  for (std::size_t i = 0; i < surface.size(); ++i) {
    for (const Piece* next : near) {
      if (is_dropping_through(state, next->collider) ||
          !continues(*surface[i], *next, 2 * character.radius, up_of(run, state)))
        continue;
      state.dropping_through.push_back(next->collider);
      surface.push_back(next);
    }
  }
}

void finish_drop(const Run& run, Id id, CharacterState& state) {
  if (state.is_above_drop) state.is_above_drop = is_still_above(run, run.entities.get<Character>(id), state);
  if (state.is_above_drop || state.dropping_through.empty()) return;
  const Convex own = run.world.pieces_of(id)[0].shape;
  const PieceList near = run.world.pieces_within(own.bounds().grown(tolerance::dropped_clear));
  std::erase_if(state.dropping_through, [&](Id collider) {
    return std::ranges::none_of(near, [&](const Piece* piece) {
      return piece->collider == collider && gap(piece->shape, own).distance < tolerance::dropped_clear;
    });
  });
}

}  // namespace restep
