// How a character changes its size without being pushed through a floor or a roof.

#include <algorithm>
#include <optional>
#include <utility>

#include "sim/character/characters.hpp"
#include "sim/character/collision.hpp"

namespace restep {
namespace {

// Growth stops when less than this would fit, in metres.
constexpr double least_growth = 0.001;

void give_size(Run& run, Id id, CapsuleSize size) {
  Character character = run.entities.get<Character>(id);
  if (size_of(character) == size) return;
  character.radius = size.radius;
  character.length = size.length;
  run.world.update_collider(id, collider_of(character), true);
  run.entities.replace(id, std::move(character));
  run.changed.push_back(id);
}

// Raises one of `trial`'s two sizes towards `wanted`, in steps too short to cross a thin wall. `collision` sees
// `trial`.
void grow(const CharacterCollision& collision, Character& trial, double Character::* size, double wanted,
          Vec& position) {
  const bool widens = size == &Character::radius;
  for (double step = trial.radius / 4; trial.*size < wanted && step >= least_growth / 2;) {
    const double before = trial.*size;
    trial.*size = std::min(before + step, wanted);
    const double growth = trial.*size - before;
    // A wider foot must move out from a slope or a wall. A longer body only gets taller.
    const Vec raised = position + collision.up * (widens ? growth : growth / 2);
    if (const std::optional<Vec> place = collision.room_near(raised, widens ? 2 * growth : 0)) {
      position = *place;

    } else {
      trial.*size = before;
      step = growth / 2;
    }
  }
}

}  // namespace

void Characters::resize(Id id, CapsuleSize before, std::optional<double> radius, std::optional<double> length,
                        std::optional<Vec> place) {
  CharacterState& state = state_of(id);
  // A key that isn't set now keeps the value that it is still growing to.
  const CapsuleSize pending = state.growing_to.value_or(before);
  const CapsuleSize wanted{.radius = radius.value_or(pending.radius), .length = length.value_or(pending.length)};
  state.position = place.value_or(state.position);
  // A character that is also teleported arrives at its full size, if there is room for that.
  const bool fits =
      place && CharacterCollision(run_, id, wanted.length + 2 * wanted.radius).has_room_for_growth(*place, before);
  grow_or_shrink(id, fits ? wanted : before, wanted);
}

// A character shrinks at once. It grows with its feet in place, as far as there is room, and goes on growing in later
// frames as room appears.
void Characters::grow_or_shrink(Id id, CapsuleSize from, CapsuleSize to) {
  Run& run = run_;
  CharacterState& state = state_of(id);
  state.growing_to.reset();
  if (to.radius <= from.radius && to.length <= from.length) return give_size(run, id, to);

  Character trial = run.entities.get<Character>(id);
  trial.radius = std::min(from.radius, to.radius);
  trial.length = std::min(from.length, to.length);
  const CharacterCollision collision(run, id, trial, 4 * to.radius + to.length + from.radius + from.length);
  state.position -= collision.up * (from.radius - trial.radius + (from.length - trial.length) / 2);
  grow(collision, trial, &Character::radius, to.radius, state.position);
  grow(collision, trial, &Character::length, to.length, state.position);
  if (size_of(trial) != from) run.world.teleport(id, state.position, std::nullopt);
  give_size(run, id, size_of(trial));
  if (size_of(trial) != to) state.growing_to = to;
}

}  // namespace restep
