#include "sim/characters.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/limits.hpp"
#include "sim/stride.hpp"

namespace restep {

namespace {

// Along the character's own up, so it is never above 0.
double upward_gravity(const Run& run, const Character& character) {
  return -std::abs(run.world.gravity().y * character.gravity_scale);
}

// A character's feet point where gravity pulls it. With no gravity they point down.
void face_gravity(const Run& run, Id id, Walker& walker) {
  const bool upside_down =
      run.world.gravity().y * run.scene.world.up() * run.things.get<Character>(id).gravity_scale > 0;
  if (std::exchange(walker.upside_down, upside_down) == upside_down) return;
  walker.rise = 0 - walker.rise;
  walker.grounded = false;
}

void wake_bearer(Run& run, const Effort& weight) {
  if (run.things.exists(weight.body)) run.world.set_awake(weight.body, true);
}

// The mass that a force at `point`, along `direction`, meets.
double mass_at(const BodyReading& body, Vec point, Vec direction) {
  const double arm = cross(point - body.center, direction);
  return 1 / (1 / body.mass + (body.inertia > 0 ? arm * arm / body.inertia : 0));
}

void exert(Run& run, const Effort& effort, Vec point, Vec direction, bool keeps_awake) {
  const Vec force = direction * effort.force;
  run.forces.add({.body = effort.body,
                  .force = force,
                  .torque = cross(point - run.world.body(effort.body).center, force),
                  .keeps_awake = keeps_awake});
}

// Its full weight on a light plank would drive the plank faster than either could fall. So it presses with
// m (g - a), where a is how the ground gave way in the last frame.
void press_ground(Run& run, Walker& walker, const Surroundings& around, const std::optional<Obstruction>& ground) {
  constexpr double most_overload = 3;  // In weights, when the ground is thrown upward.
  constexpr double firm_growth = 1.2;  // In each frame.
  constexpr double settled_share = 0.99;
  const Effort last = std::exchange(walker.weight, {});
  const double mass = around.character.mass;
  const double weight = -mass * upward_gravity(run, around.character);
  const bool presses = ground && ground->piece->motion == Motion::dynamic && weight > 0;
  if (!presses || ground->piece->body != last.body) wake_bearer(run, last);
  if (!presses) return;
  const BodyReading body = run.world.body(ground->piece->body);
  const Vec down = -around.up;
  const double below = mass_at(body, ground->gap.point, down);
  Effort& effort = walker.weight = {.body = ground->piece->body,
                                    .force = std::min(weight, below / run.dt()),
                                    .speed = dot(body.velocity_at(ground->gap.point), down)};
  if (last.body == effort.body) {
    const double giving_way = (effort.speed - last.speed) / run.dt();
    effort.force = std::clamp(last.force + below / (mass + below) * (weight - last.force - mass * giving_way), 0.0,
                              most_overload * weight);
    // A light body that holds firm has something behind it, and would take seconds to be given the whole weight.
    if (std::abs(effort.speed) + std::abs(last.speed) < tolerance::firm_speed)
      effort.force = std::min(weight, std::max(effort.force, firm_growth * last.force));
  }
  exert(run, effort, ground->gap.point, down,
        last.body != effort.body || walker.walk != 0 || effort.force < settled_share * weight);
}

// Just hard enough to bring the body to walking speed, against the resistance that it showed in the last frame.
void push_ahead(Run& run, Walker& walker, const Surroundings& around, Vec carried) {
  const Effort last = std::exchange(walker.push, {});
  const double wanted = walker.drive ? walker.drive->x : walker.walk;
  const Vec ahead{wanted > 0 ? 1.0 : -1.0, 0};
  if (wanted == 0) return;
  for (const Obstruction& o : around.near(walker.position, tolerance::pushing)) {
    if (o.piece->motion != Motion::dynamic || around.is_walkable(o.gap.normal) ||
        dot(o.gap.normal, ahead) > tolerance::head_on_cosine || o.piece->body == walker.weight.body)
      continue;
    const BodyReading body = run.world.body(o.piece->body);
    // Against a flat side any height will do, and the centre's doesn't tip it.
    const double half = around.character.length / 2;
    const Vec point{o.gap.point.x, std::abs(o.gap.normal.y) < tolerance::flat_side_cosine
                                       ? std::clamp(body.center.y, walker.position.y - half, walker.position.y + half)
                                       : o.gap.point.y};
    const double rate = mass_at(body, point, ahead) / run.dt();
    const double speed = dot(body.velocity_at(point), ahead);
    const double resistance = last.body == o.piece->body ? std::max(0.0, last.force - rate * (speed - last.speed)) : 0;
    const double force = resistance + rate * (std::abs(wanted) + dot(carried, ahead) - speed);
    walker.push = {
        .body = o.piece->body, .force = std::clamp(force, 0.0, around.character.max_strength), .speed = speed};
    return exert(run, walker.push, point, ahead, true);
  }
}

void finish_drops(Run& run, Id id, Walker& walker) {
  if (walker.dropping_through.empty()) return;
  const Convex own = run.world.pieces_of(id)[0].shape;
  const std::vector<Piece> near = run.world.pieces_within(own.bounds().grown(tolerance::dropped_clear));
  std::erase_if(walker.dropping_through, [&](Id collider) {
    return std::ranges::none_of(near, [&](const Piece& piece) {
      return piece.collider == collider && gap(piece.shape, own).distance < tolerance::dropped_clear;
    });
  });
}

// A body that moves far in a frame may have gone past the character, or so deep into it that the short way out is
// backward. So the character's path is followed again as each such body saw it.
void yield_to_fast_bodies(const Run& run, const Surroundings& around, Stride& stride, Vec start, const Walker& walker) {
  for (const Piece& piece : around.pieces()) {
    if (piece.motion != Motion::kinematic || piece.character) continue;
    const Vec from = start + run.world.body(piece.body).velocity_at(start) * run.dt();
    const Vec path = walker.position - from;
    if (length(path) < around.character.radius / 2) continue;
    if (const std::optional<Obstruction> hit = around.sweep_against(piece, from, path))
      stride.carry(hit->gap.normal * (dot(path, hit->gap.normal) * (hit->fraction - 1)), piece.body);
  }
}

// To Box2D a character is immovable, so crates that it has driven into each other or into a wall could never come
// apart. It backs away from such a crate until they have.
void yield_to_jammed_bodies(const Run& run, const Surroundings& around, Stride& stride, const Walker& walker) {
  for (const Obstruction& o : around.near(walker.position, tolerance::pressing_gap - tolerance::skin)) {
    if (o.piece->motion != Motion::dynamic || around.is_walkable(o.gap.normal) || around.is_ceiling(o.gap.normal) ||
        length(run.world.body(o.piece->body).velocity) > tolerance::resting_speed ||
        run.world.penetration_towards(o.piece->body, -o.gap.normal) < tolerance::jammed_depth)
      continue;
    stride.carry({(tolerance::skin - o.gap.distance) / o.gap.normal.x, 0}, o.piece->body);
    return;
  }
}

void move_character(Run& run, const Footing& footing, Walker& walker) {
  const Id id = footing.character;
  const auto& character = run.things.get<Character>(id);
  const double dt = run.dt();
  const double gravity = upward_gravity(run, character);
  const Vec start = walker.position;
  const Vec carried = footing.body != no_id
                          ? run.world.body(footing.body).pose.to_world(footing.local) - footing.world + footing.belt
                          : Vec{};
  const Vec own = walker.drive.value_or(Vec{walker.walk, walker.rise + gravity * dt}) * dt;
  if (!(length(carried) + length(own) < limit::coordinate)) break_run("`{}` is no longer within 10 km", character.name);
  // A steep climb may be several times as long as the walk along x, and recovery may take it a whole height away.
  const Surroundings around(run, id,
                            length(carried) + 6 * length(own) + character.step_up + character.step_down +
                                2 * character.length + 4 * character.radius);
  Stride stride(around, walker);
  walker.ceiling = false;
  stride.carry(carried, footing.body);
  yield_to_fast_bodies(run, around, stride, start, walker);
  yield_to_jammed_bodies(run, around, stride, walker);
  walker.position = around.recover(walker.position);
  if (walker.drive) {
    stride.drive(own);
    walker.rise = walker.grounded ? 0 : dot(*walker.drive, around.up);
  } else {
    stride.walk(own.x, gravity, dt);
  }
  stride.feel();
  walker.velocity = (walker.position - start) / dt;
  if (run.world.body(id).pose.origin !=
      Vec{static_cast<float>(walker.position.x), static_cast<float>(walker.position.y)})
    run.world.teleport(id, walker.position, std::nullopt);
  run.world.set_velocity(id, walker.velocity, 0);
  finish_drops(run, id, walker);
}

}  // namespace

void Characters::wake_ground(Id id) { wake_bearer(run_, states_.at(id).weight); }

void Characters::remove(Id id) {
  wake_ground(id);
  states_.erase(id);
}

void Characters::place(Id id, Vec position) {
  Walker& walker = states_[id];
  walker.position = position;
  face_gravity(run_, id, walker);
  run_.world.teleport(id, position, std::nullopt);
  const Surroundings around(run_, id, 0);
  walker.grounded = walker.rise <= 0 && around.support(position, false, tolerance::placed_on_ground);
  walker.ceiling = false;
  Stride(around, walker).feel();
}

Walker& Characters::steered(Id id) {
  face_gravity(run_, id, states_.at(id));
  return states_.at(id);
}

void Characters::walk(Id id, double speed) {
  Walker& walker = steered(id);
  walker.walk = speed;
  walker.drive.reset();
}

void Characters::launch(Id id, double speed) {
  Walker& walker = steered(id);
  walker.rise = speed;
  if (walker.drive) walker.drive->y = speed * run_.scene.world.up() * (walker.upside_down ? -1 : 1);
}

void Characters::drop_through(Id id) {
  Walker& walker = steered(id);
  if (!walker.grounded) return;
  const Surroundings around(run_, id, 0);
  for (const Obstruction& o : around.near(walker.position, tolerance::still_on_ground)) {
    if (!o.piece->one_way) continue;
    walker.dropping_through.push_back(o.piece->collider);
    walker.grounded = false;
  }
}

void Characters::pre_step() {
  Run& run = run_;
  for (auto& [id, walker] : states_) {
    face_gravity(run, id, walker);
    if (walker.growing_to) grow_or_shrink(id, size_of(run.things.get<Character>(id)), *walker.growing_to);
    Footing& footing = footings_.emplace_back(Footing{.character = id});
    const Surroundings around(run, id, 0);
    const std::optional<Obstruction> ground = around.ground_of(walker);
    if (walker.jump && ground && !walker.drive && walker.rise <= 0)
      walker.rise = std::exchange(walker.jump, std::nullopt).value_or(0);
    Vec carried;
    if (ground && !walker.drive) {
      const Piece& piece = *ground->piece;
      const BodyReading body = run.world.body(piece.body);
      const Vec belt = perpendicular(ground->gap.normal) * (-piece.surface_speed * run.scene.world.up());
      // The centre of its round foot, so that it doesn't roll along a platform that turns.
      const Vec foot = body.pose.to_local(walker.position - around.up * (around.character.length / 2));
      footing = {.character = id,
                 .body = piece.character ? no_id : piece.body,
                 .local = foot,
                 .world = body.pose.to_world(foot),
                 .belt = belt * run.dt()};
      if (!piece.character) carried = body.velocity_at(ground->gap.point) + belt;
    }
    press_ground(run, walker, around, ground);
    push_ahead(run, walker, around, carried);
    run.world.set_ground(id, footing.body);
    run.world.set_velocity(id, carried, 0);
  }
}

void Characters::move() {
  for (const Footing& footing : footings_) move_character(run_, footing, states_.at(footing.character));
  footings_.clear();
}

}  // namespace restep
