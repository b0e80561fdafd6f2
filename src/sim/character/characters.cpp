#include "sim/character/characters.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/limits.hpp"
#include "sim/character/drop.hpp"
#include "sim/character/exertion.hpp"
#include "sim/character/mover.hpp"

namespace restep {

namespace {

// A character's feet point where gravity pulls it. With no gravity they point down.
void face_gravity(const Run& run, Id id, CharacterState& state) {
  const bool upside_down =
      run.world.gravity().y * run.scene.world.up() * run.entities.get<Character>(id).gravity_scale > 0;
  if (state.upside_down == upside_down) return;
  state.upside_down = upside_down;
  state.rise = 0 - state.rise;
  state.grounded = false;
}

// A body that moves far in a frame may have gone past the character, or so deep into it that the short way out is
// backward. So the character's path is followed again as each such body saw it.
void yield_to_fast_bodies(const Run& run, const CharacterCollision& collision, CharacterMover& mover, Vec start,
                          const CharacterState& state) {
  for (const Piece* piece : collision.pieces()) {
    if (piece->motion != Motion::kinematic || piece->character) continue;
    const Vec from = start + run.world.body(piece->body).velocity_at(start) * run.dt();
    const Vec path = state.position - from;
    if (length(path) < collision.character.radius / 2) continue;
    if (const std::optional<CharacterHit> hit = collision.sweep_against(*piece, from, path))
      mover.carry(hit->gap.normal * (dot(path, hit->gap.normal) * (hit->fraction - 1)), piece->body);
  }
}

// To Box2D a character is immovable, so crates that it has driven into each other or into a wall could never come
// apart. It backs away from such a crate until they have.
void yield_to_jammed_bodies(const Run& run, const CharacterCollision& collision, CharacterMover& mover,
                            const CharacterState& state) {
  for (const CharacterHit& o : collision.near_dynamic(state.position, tolerance::pressing_gap - tolerance::skin)) {
    if (collision.is_walkable(o.gap.normal) || collision.is_ceiling(o.gap.normal) ||
        length(run.world.body(o.piece->body).velocity) > tolerance::resting_speed ||
        run.world.penetration_towards(o.piece->body, -o.gap.normal) < tolerance::jammed_depth)
      continue;
    mover.carry({(tolerance::skin - o.gap.distance) / o.gap.normal.x, 0}, o.piece->body);
    return;
  }
}

void move_character(Run& run, const GroundAttachment& attachment, CharacterState& state) {
  const Id id = attachment.character;
  const auto& character = run.entities.get<Character>(id);
  const double dt = run.dt();
  const double gravity = upward_gravity(run, character);
  const Vec start = state.position;
  if (attachment.body != no_id && state.weight.body == attachment.body)
    catch_thrown_ground(run, character, state.weight, attachment.ground, attachment.foothold);
  Vec carried;
  if (attachment.carries)
    carried = run.world.body(attachment.body).pose.to_world(attachment.local) - attachment.world + attachment.belt;
  const Vec own = state.drive.value_or(Vec{state.walk, state.rise + gravity * dt}) * dt;
  if (!(length(carried) + length(own) < limit::coordinate))
    break_run("`{}` would move more than 10 km in one frame", character.name);
  widen_drop(run, character, state, length(own));
  // A steep climb may be several times as long as the walk along x, and recovery may take it a whole height away.
  const CharacterCollision collision(run, id,
                                     length(carried) + 6 * length(own) + character.step_up + character.step_down +
                                         2 * character.length + 4 * character.radius);
  CharacterMover mover(collision, state);
  state.ceiling = false;
  mover.carry(carried, attachment.body);
  yield_to_fast_bodies(run, collision, mover, start, state);
  yield_to_jammed_bodies(run, collision, mover, state);
  state.position = collision.recover(state.position);
  if (state.drive) {
    mover.drive(own);
    state.rise = state.grounded ? 0 : dot(*state.drive, collision.up);
  } else {
    mover.walk(own.x, gravity, dt);
  }
  mover.update_contact_flags();
  state.velocity = (state.position - start) / dt;
  if (run.world.position(id) != Vec{static_cast<float>(state.position.x), static_cast<float>(state.position.y)})
    run.world.teleport(id, state.position, std::nullopt);
  run.world.set_velocity(id, state.velocity, 0);
  finish_drop(run, id, state);
}

// Only a forged snapshot leaves a character with no state.
template <class States>
auto& state_among(States& states, Id id) {
  const auto found = states.find(id);
  ensure(found != states.end(), "a character has no state");
  return found->second;
}

}  // namespace

const CharacterState& Characters::operator[](Id id) const { return state_among(states_, id); }
CharacterState& Characters::state_of(Id id) { return state_among(states_, id); }

void Characters::wake_ground(Id id) { wake_ground_body(run_, state_of(id).weight); }

void Characters::remove(Id id) {
  wake_ground(id);
  states_.erase(id);
}

void Characters::place(Id id, Vec position) {
  CharacterState& state = states_[id];
  state.position = position;
  face_gravity(run_, id, state);
  run_.world.teleport(id, position, std::nullopt);
  const CharacterCollision collision(run_, id, 0);
  state.grounded = state.rise <= 0 && collision.support(position, false, tolerance::placed_on_ground);
  state.ceiling = false;
  CharacterMover(collision, state).update_contact_flags();
}

CharacterState& Characters::steered(Id id) {
  face_gravity(run_, id, state_of(id));
  return state_of(id);
}

void Characters::walk(Id id, double speed) {
  CharacterState& state = steered(id);
  state.walk = speed;
  state.drive.reset();
}

void Characters::launch(Id id, double speed) {
  CharacterState& state = steered(id);
  state.rise = speed;
  if (state.drive) state.drive->y = speed * run_.scene.world.up() * (state.upside_down ? -1 : 1);
}

void Characters::drop_through(Id id) {
  CharacterState& state = steered(id);
  if (!state.grounded) return;
  const CharacterCollision collision(run_, id, 0);
  for (const CharacterHit& o : collision.near(state.position, tolerance::still_on_ground)) {
    if (!o.piece->one_way) continue;
    state.dropping_through.push_back(o.piece->collider);
    state.grounded = false;
    state.is_above_drop = true;
  }
}

void Characters::pre_step() {
  Run& run = run_;
  for (auto& [id, state] : states_) {
    face_gravity(run, id, state);
    if (state.growing_to) grow_or_shrink(id, size_of(run.entities.get<Character>(id)), *state.growing_to);
    GroundAttachment& attachment = attachments_.emplace_back(GroundAttachment{.character = id});
    const CharacterCollision collision(run, id, 0);
    const std::optional<CharacterHit> ground = collision.ground_of(state);
    if (state.jump && ground && !state.drive && state.rise <= 0)
      state.rise = std::exchange(state.jump, std::nullopt).value_or(0);
    Vec carried;
    if (ground && !state.drive) {
      const Piece& piece = *ground->piece;
      const BodyInfo body = run.world.body(piece.body);
      const Vec belt = perpendicular(ground->gap.normal) * (-piece.surface_speed * run.scene.world.up());
      // The centre of its round foot, so that it doesn't roll along a platform that turns.
      const Vec foot = body.pose.to_local(state.position - collision.up * (collision.character.length / 2));
      attachment = {.character = id,
                    .body = piece.character ? no_id : piece.body,
                    .local = foot,
                    .world = body.pose.to_world(foot),
                    .belt = belt * run.dt(),
                    .carries = !piece.character && !gives_way(run, collision, *ground),
                    .foothold = ground->gap.point,
                    .ground = body};
      if (attachment.carries) carried = body.velocity_at(ground->gap.point) + belt;
    }
    press_ground(run, state, collision, ground);
    push_ahead(run, state, collision, carried);
    run.world.set_ground(id, attachment.body);
    run.world.set_velocity(id, carried, 0);
  }
}

void Characters::move() {
  for (const GroundAttachment& attachment : attachments_)
    move_character(run_, attachment, state_of(attachment.character));
  attachments_.clear();
}

}  // namespace restep
