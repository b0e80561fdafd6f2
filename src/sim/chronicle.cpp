#include "sim/chronicle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/character/collision.hpp"
#include "sim/run.hpp"

namespace restep {

void Chronicle::add_notes(const Run& run, std::vector<Note>& notes) {
  // An action that fires at every frame is noted once.
  const std::vector<std::size_t> before = std::exchange(firing_, run.actions.just_fired());
  for (const std::size_t index : firing_) {
    const Action& action = run.scene.actions[index];
    if (action.setup || std::ranges::binary_search(before, index)) continue;
    const Strings& target = action.effect.target;
    const std::string what =
        word(action.effect.verb) + (target.empty() ? "" : " " + replace_all(join(target, ", "), {"\x01", 1}, "*"));
    notes.push_back({.type = NoteType::action,
                     .a = target.empty() ? no_id : run.entities.find(target[0]),
                     .text = action.name.empty() ? what : fmt::format("{}: {}", action.name, what)});
  }

  std::map<Id, Id> grounds;
  for (const auto& [id, state] : run.characters.all()) {
    const CharacterCollision collision(run, id, 0);
    const std::optional<CharacterHit> hit = state.grounded ? collision.ground_of(state) : std::nullopt;
    const Id old = grounds_.contains(id) ? grounds_[id] : no_id;
    const Id ground = grounds[id] = hit ? hit->piece->body : state.grounded ? old : no_id;
    if (ground != old)
      notes.push_back({.type = ground != no_id ? NoteType::landing : NoteType::takeoff, .a = id, .b = ground});
  }
  grounds_ = std::move(grounds);
}

}  // namespace restep
