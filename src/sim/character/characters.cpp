#include "sim/character/characters.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/limits.hpp"
#include "sim/character/mover.hpp"

namespace restep {

namespace {

// Along the character's own up, so it is never above 0.
double upward_gravity(const Run& run, const Character& character) {
  return -std::abs(run.world.gravity().y * character.gravity_scale);
}

// A character's feet point where gravity pulls it. With no gravity they point down.
void face_gravity(const Run& run, Id id, CharacterState& state) {
  const bool upside_down =
      run.world.gravity().y * run.scene.world.up() * run.entities.get<Character>(id).gravity_scale > 0;
  if (std::exchange(state.upside_down, upside_down) == upside_down) return;
  state.rise = 0 - state.rise;
  state.grounded = false;
}

void wake_ground_body(Run& run, const AppliedForce& weight) {
  if (run.entities.exists(weight.body)) run.world.set_awake(weight.body, true);
}

// The mass that a force at `point`, along `direction`, meets.
double mass_at(const BodyInfo& body, Vec point, Vec direction) {
  const double arm = cross(point - body.center, direction);
  return 1 / (1 / body.mass + (body.inertia > 0 ? arm * arm / body.inertia : 0));
}

void exert(Run& run, const AppliedForce& applied, Vec point, Vec direction, bool keeps_awake) {
  const Vec force = direction * applied.force;
  run.forces.add({.body = applied.body,
                  .force = force,
                  .torque = cross(point - run.world.body(applied.body).center, force),
                  .keeps_awake = keeps_awake});
}

// Its full weight on a light plank would drive the plank faster than either could fall. So it presses with
// m (g - a), where a is how the ground gave way in the last frame.
void press_ground(Run& run, CharacterState& state, const CharacterCollision& collision,
                  const std::optional<CharacterHit>& ground) {
  constexpr double most_overload = 3;  // In weights, when the ground is thrown upward.
  constexpr double firm_growth = 1.2;  // In each frame.
  constexpr double settled_share = 0.99;
  const AppliedForce last = std::exchange(state.weight, {});
  const double mass = collision.character.mass;
  const double weight = -mass * upward_gravity(run, collision.character);
  const bool presses = ground && ground->piece->motion == Motion::dynamic && weight > 0;
  if (!presses || ground->piece->body != last.body) wake_ground_body(run, last);
  if (!presses) return;
  const BodyInfo body = run.world.body(ground->piece->body);
  const Vec down = -collision.up;
  const double below = mass_at(body, ground->gap.point, down);
  AppliedForce& applied = state.weight = {.body = ground->piece->body,
                                          .force = std::min(weight, below / run.dt()),
                                          .speed = dot(body.velocity_at(ground->gap.point), down)};
  if (last.body == applied.body) {
    const double giving_way = (applied.speed - last.speed) / run.dt();
    applied.force = std::clamp(last.force + below / (mass + below) * (weight - last.force - mass * giving_way), 0.0,
                               most_overload * weight);
    // A light body that holds firm has something behind it, and would take seconds to be given the whole weight.
    if (std::abs(applied.speed) + std::abs(last.speed) < tolerance::firm_speed)
      applied.force = std::min(weight, std::max(applied.force, firm_growth * last.force));
  }
  exert(run, applied, ground->gap.point, down,
        last.body != applied.body || state.walk != 0 || applied.force < settled_share * weight);
}

// Just hard enough to bring the body to walking speed, against the resistance that it showed in the last frame.
void push_ahead(Run& run, CharacterState& state, const CharacterCollision& collision, Vec carried) {
  const AppliedForce last = std::exchange(state.push, {});
  const double wanted = state.drive ? state.drive->x : state.walk;
  const Vec ahead{wanted > 0 ? 1.0 : -1.0, 0};
  if (wanted == 0) return;
  for (const CharacterHit& o : collision.near_dynamic(state.position, tolerance::pushing)) {
    if (collision.is_walkable(o.gap.normal) || dot(o.gap.normal, ahead) > tolerance::head_on_cosine ||
        o.piece->body == state.weight.body)
      continue;
    const BodyInfo body = run.world.body(o.piece->body);
    // Against a flat side any height will do, and the centre's doesn't tip it.
    const double half = collision.character.length / 2;
    const Vec point{o.gap.point.x, std::abs(o.gap.normal.y) < tolerance::flat_side_cosine
                                       ? std::clamp(body.center.y, state.position.y - half, state.position.y + half)
                                       : o.gap.point.y};
    const double rate = mass_at(body, point, ahead) / run.dt();
    const double speed = dot(body.velocity_at(point), ahead);
    const double resistance = last.body == o.piece->body ? std::max(0.0, last.force - rate * (speed - last.speed)) : 0;
    const double force = resistance + rate * (std::abs(wanted) + dot(carried, ahead) - speed);
    state.push = {
        .body = o.piece->body, .force = std::clamp(force, 0.0, collision.character.max_strength), .speed = speed};
    return exert(run, state.push, point, ahead, true);
  }
}

void finish_drops(Run& run, Id id, CharacterState& state) {
  if (state.dropping_through.empty()) return;
  const Convex own = run.world.pieces_of(id)[0].shape;
  const PieceList near = run.world.pieces_within(own.bounds().grown(tolerance::dropped_clear));
  std::erase_if(state.dropping_through, [&](Id collider) {
    return std::ranges::none_of(near, [&](const Piece* piece) {
      return piece->collider == collider && gap(piece->shape, own).distance < tolerance::dropped_clear;
    });
  });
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
  const Vec carried = attachment.body != no_id ? run.world.body(attachment.body).pose.to_world(attachment.local) -
                                                     attachment.world + attachment.belt
                                               : Vec{};
  const Vec own = state.drive.value_or(Vec{state.walk, state.rise + gravity * dt}) * dt;
  if (!(length(carried) + length(own) < limit::coordinate))
    break_run("`{}` would move more than 10 km in one frame", character.name);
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
  finish_drops(run, id, state);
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
                    .belt = belt * run.dt()};
      if (!piece.character) carried = body.velocity_at(ground->gap.point) + belt;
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
