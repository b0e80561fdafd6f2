#include "sim/character/touches.hpp"

#include <algorithm>
#include <utility>

#include "sim/character/collision.hpp"
#include "sim/character/tolerances.hpp"
#include "sim/run.hpp"

namespace restep {

std::vector<Event> character_touches(const Run& run) {
  std::vector<Event> touches;
  for (const auto& [id, state] : run.characters.all()) {
    const CharacterCollision collision(run, id, 0);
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
