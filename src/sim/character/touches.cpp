// What a Run shows of its characters. A character has no contacts, and touches what it rests against.

#include <algorithm>
#include <utility>

#include "sim/character/collision.hpp"
#include "sim/character/tolerances.hpp"
#include "sim/run.hpp"

namespace restep {

Footing Run::footing(Id character) const {
  const CharacterState& state = characters[character];
  return {.grounded = state.grounded,
          .ceiling = state.ceiling,
          .wall = state.wall,
          .ground_normal = state.ground_normal,
          .is_driven = state.drive.has_value()};
}

// A kinematic body shoves a character out of its way in each frame, so it is inside only if there was no room.
bool Run::is_crushed(Id character) const {
  const CharacterCollision collision(*this, character, 0);
  const double depth = tolerance::crushed_share * collision.character.radius;
  return std::ranges::any_of(collision.near(characters[character].position, -tolerance::skin - depth),
                             [](const CharacterHit& o) {
                               return o.piece->motion == Motion::kinematic && !o.piece->character && !o.piece->one_way;
                             });
}

bool Run::rests_against(Id character, const std::function<bool(Id)>& is_wanted) const {
  const CharacterCollision collision(*this, character, 0);
  return std::ranges::any_of(
      collision.near(characters[character].position, tolerance::touching),
      [&](const CharacterHit& hit) { return is_wanted(hit.piece->body) || is_wanted(hit.piece->collider); });
}

std::vector<Event> Run::character_touches() const {
  std::vector<Event> touches;
  for (const auto& [id, state] : characters.all()) {
    const CharacterCollision collision(*this, id, 0);
    for (const CharacterHit& hit : collision.near(state.position, tolerance::touching)) {
      const Piece& piece = *hit.piece;
      if (piece.character && piece.body < id) continue;  // The other character has listed it.
      touches.push_back({.type = EventType::contact_begin,
                         .a = id,
                         .b = piece.body,
                         .collider_b = piece.collider,
                         .material_b = piece.material});
    }
  }
  const auto sides = [](const Event& touch) { return std::pair(touch.a, touch.collider_b); };
  std::ranges::sort(touches, {}, sides);
  const auto repeats = std::ranges::unique(touches, {}, sides);
  touches.erase(repeats.begin(), repeats.end());
  return touches;
}

}  // namespace restep
