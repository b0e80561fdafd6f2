#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/world.hpp"
#include "scene/spec/script.hpp"
#include "sim/character/gap_cache.hpp"
#include "sim/character/state.hpp"

namespace restep {

struct Run;

// Where a character's foot was before the step, in the frame of what it stood on and in the world's.
struct GroundAttachment {
  Id character = no_id;
  Id body = no_id;
  Vec local;
  Vec world;
  Vec belt;              // How far a conveyor takes it.
  bool carries = false;  // Whether the body takes it along.
  Vec foothold;
  BodyInfo ground;
};

// The character controller. To the engine a character is a kinematic capsule, which other bodies bump into. It moves
// once a frame, after the step, so that it sees where its platform has got to. Lengths are in metres.
class Characters {
 public:
  explicit Characters(Run& run) : run_(run) {}

  std::size_t count() const { return states_.size(); }
  const std::map<Id, CharacterState>& all() const { return states_; }
  const CharacterState& operator[](Id id) const;

  GapCache& gaps() const { return gaps_; }

  // Teleports it, and finds what it now touches. The first call for an id adds the character.
  void place(Id id, Vec position);
  void remove(Id id);
  // A raft may have fallen asleep under the character's weight, which has now changed or gone.
  void wake_ground(Id id);
  // After `set` has given the character's spec a new radius or length. `before` is the size that it had, and `place`
  // is where the same action teleports it to.
  void resize(Id id, CapsuleSize before, std::optional<double> radius, std::optional<double> length,
              std::optional<Vec> place);

  // The actions of the same names.
  void walk(Id id, double speed);
  void jump(Id id, double speed) { steered(id).jump = speed; }
  void launch(Id id, double speed);
  void drive(Id id, Vec velocity) { steered(id).drive = velocity; }
  void drop_through(Id id);

  // Before the frame's first step: adds their weight and their pushing to its forces.
  void pre_step();
  // After its last substep: carries each with its platform, then walks, falls and slides it, and updates its flags.
  void move();

  template <class Archive>
  friend void transfer(Archive& archive, Characters& characters) {
    archive(characters.states_);
  }

 private:
  CharacterState& state_of(Id id);
  CharacterState& steered(Id id);
  void grow_or_shrink(Id id, CapsuleSize from, CapsuleSize to);

  Run& run_;
  std::map<Id, CharacterState> states_;
  std::vector<GroundAttachment> attachments_;  // From `pre_step` until `move`.
  mutable GapCache gaps_;
};

}  // namespace restep
