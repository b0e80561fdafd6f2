#include "sim/character/exertion.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace restep {

namespace {

// A force reaches Box2D with no mass behind it, so one that is large for its body throws that body as soon as nothing
// holds it. These limit the forces on light bodies.
constexpr double light_share = 0.1;     // Of the character's mass.
constexpr double firm_velocity = 16;    // In m/s: what the force would add in a frame, were a firmly held body free.
constexpr double loose_velocity = 1.5;  // The speed to which a force may bring a body that isn't held firmly.

// The mass that a force at `point`, along `direction`, meets.
double mass_at(const BodyInfo& body, Vec point, Vec direction) {
  const double arm = cross(point - body.center, direction);
  return 1 / (1 / body.mass + (body.inertia > 0 ? arm * arm / body.inertia : 0));
}

// Joints and fluids don't let go in an instant, as contacts do.
bool is_light_and_loose(Run& run, const Character& character, Id id) {
  const BodyInfo body = run.world.body(id);
  return body.motion == Motion::dynamic && body.mass < light_share * character.mass &&
         run.world.joints_of(id).empty() && !run.areas.may_float(id);
}

// A body is held firmly if it has supports on both sides of the force's line, and so have the light bodies among those.
// Returns the least of their masses, or 0 if it isn't held firmly.
double firmly_held_mass(Run& run, const Character& character, Id id, Vec point, Vec direction, int levels_left = 4) {
  constexpr double margin = 0.01;
  const auto offset = [&](const Support& support) { return cross(direction, support.point - point); };
  std::vector<Support> supports = run.world.supports_of(id, direction);
  std::ranges::stable_sort(supports, {}, offset);
  if (levels_left == 0 || supports.empty() || offset(supports.front()) > -margin || offset(supports.back()) < margin)
    return 0;
  std::map<Id, std::pair<double, double>> spans;  // The least and greatest offset of each body's points.
  for (const Support& support : supports)
    spans.try_emplace(support.body, offset(support), 0).first->second.second = offset(support);
  double least = run.world.body(id).mass;
  for (const auto& [other, span] : spans) {
    if (!is_light_and_loose(run, character, other)) continue;
    const bool is_on_line = span.first < 0 && span.second > 0;
    const Vec passed_on = is_on_line ? point : point + perpendicular(direction) * ((span.first + span.second) / 2);
    least = std::min(least, firmly_held_mass(run, character, other, passed_on, direction, levels_left - 1));
  }
  return least;
}

// The greatest force that won't throw the body.
double bearable_force(Run& run, const Character& character, Id id, Vec point, Vec direction) {
  if (!is_light_and_loose(run, character, id)) return HUGE_VAL;
  const BodyInfo body = run.world.body(id);
  const double loose = mass_at(body, point, direction) * loose_velocity;
  return std::max(loose, firmly_held_mass(run, character, id, point, direction) * firm_velocity) / run.dt();
}

// When a large force falls away, the contacts that bore it would throw light bodies back. Box2D undoes that within a
// step only for a body that lies alone on something immovable.
void release(Run& run, const Character& character, const AppliedForce& last, const AppliedForce& now) {
  if (!run.entities.exists(last.body) || !is_light_and_loose(run, character, last.body)) return;
  const double drop = last.force - (now.body == last.body ? now.force : 0);
  if (drop * run.dt() <= loose_velocity * run.world.body(last.body).mass) return;
  const std::vector<std::pair<Id, Id>> touched = run.world.touching(last.body);
  const bool lies_alone =
      touched.size() == 1 && run.world.body(run.entities.owner(touched[0].second)).motion != Motion::dynamic;
  if (!lies_alone || now.body == last.body) run.world.forget_impulses(last.body, light_share * character.mass);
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
AppliedForce apply_weight(Run& run, const CharacterCollision& collision, const CharacterHit& ground,
                          const AppliedForce& last, bool is_walking) {
  constexpr double most_overload = 3;  // In weights, when the ground is thrown upward.
  constexpr double firm_growth = 1.2;  // In each frame.
  constexpr double settled_share = 0.99;
  const Character& character = collision.character;
  const double weight = -character.mass * upward_gravity(run, character);
  const BodyInfo body = run.world.body(ground.piece->body);
  const Vec point = ground.gap.point;
  const Vec down = -collision.up;
  const double below = mass_at(body, point, down);
  AppliedForce applied{.body = ground.piece->body,
                       .force = std::min(weight, below / run.dt()),
                       .speed = dot(body.velocity_at(point), down)};
  if (last.body == applied.body) {
    const double giving_way = (applied.speed - last.speed) / run.dt();
    const double change = below / (character.mass + below) * (weight - last.force - character.mass * giving_way);
    applied.force = std::clamp(last.force + change, 0.0, most_overload * weight);
    // A light body that holds firm has something behind it, and would take seconds to be given the whole weight.
    if (std::abs(applied.speed) + std::abs(last.speed) < tolerance::firm_speed)
      applied.force = std::min(weight, std::max(applied.force, firm_growth * last.force));
  }
  const double bearable = bearable_force(run, character, applied.body, point, down);
  applied.force = std::min(applied.force, bearable);
  if (length(body.velocity_at(point)) > loose_velocity && gives_way(run, collision, ground)) applied.force = 0;
  const bool is_settled = last.body == applied.body && applied.force >= settled_share * std::min(weight, bearable);
  exert(run, applied, point, down, is_walking || !is_settled);
  return applied;
}

// Just hard enough to bring the body to walking speed, against the resistance that it showed in the last frame.
AppliedForce apply_push(Run& run, const CharacterState& state, const CharacterCollision& collision,
                        const AppliedForce& last, Vec carried) {
  const double wanted = state.drive ? state.drive->x : state.walk;
  const Vec ahead{wanted > 0 ? 1.0 : -1.0, 0};
  if (wanted == 0) return {};
  for (const CharacterHit& o : collision.near_dynamic(state.position, tolerance::pushing)) {
    const Id id = o.piece->body;
    if (collision.is_walkable(o.gap.normal) || dot(o.gap.normal, ahead) > tolerance::head_on_cosine ||
        id == state.weight.body)
      continue;
    const BodyInfo body = run.world.body(id);
    // Against a flat side any height will do, and the centre's doesn't tip it.
    const double half = collision.character.length / 2;
    const Vec point{o.gap.point.x, std::abs(o.gap.normal.y) < tolerance::flat_side_cosine
                                       ? std::clamp(body.center.y, state.position.y - half, state.position.y + half)
                                       : o.gap.point.y};
    const double rate = mass_at(body, point, ahead) / run.dt();
    const double speed = dot(body.velocity_at(point), ahead);
    double resistance = last.body == id ? std::max(0.0, last.force - rate * (speed - last.speed)) : 0;
    resistance = std::min(resistance, bearable_force(run, collision.character, id, point, ahead));
    const double force = resistance + rate * (std::abs(wanted) + dot(carried, ahead) - speed);
    const AppliedForce push{
        .body = id, .force = std::clamp(force, 0.0, collision.character.max_strength), .speed = speed};
    exert(run, push, point, ahead, true);
    return push;
  }
  return {};
}

}  // namespace

void wake_ground_body(Run& run, const AppliedForce& weight) {
  if (run.entities.exists(weight.body)) run.world.set_awake(weight.body, true);
}

bool gives_way(Run& run, const CharacterCollision& collision, const CharacterHit& ground) {
  constexpr double tumbling = 4;         // In radians a second.
  constexpr double tumbler_share = 0.3;  // Of the character's mass.
  if (ground.piece->motion != Motion::dynamic) return false;
  const Id id = ground.piece->body;
  const BodyInfo body = run.world.body(id);
  if (std::abs(body.omega) > tumbling && body.mass < tumbler_share * collision.character.mass) return true;
  return is_light_and_loose(run, collision.character, id) &&
         firmly_held_mass(run, collision.character, id, ground.gap.point, -collision.up) == 0;
}

void press_ground(Run& run, CharacterState& state, const CharacterCollision& collision,
                  const std::optional<CharacterHit>& ground) {
  const AppliedForce last = std::exchange(state.weight, {});
  const bool presses = ground && ground->piece->motion == Motion::dynamic &&
                       collision.character.mass * upward_gravity(run, collision.character) < 0;
  if (!presses || ground->piece->body != last.body) wake_ground_body(run, last);
  if (presses) state.weight = apply_weight(run, collision, *ground, last, state.walk != 0);
  if (last.force > 0) release(run, collision.character, last, state.weight);
}

// No rule foresees it all: a light see-saw lets go as the character crosses its pivot, and a raft as it capsizes.
void catch_thrown_ground(Run& run, const Character& character, AppliedForce& weight, const BodyInfo& before,
                         Vec point) {
  constexpr double violent_acceleration = 90;  // In m/s².
  const double limit = violent_acceleration * run.dt();
  if (weight.force * run.dt() / mass_at(before, point, {0, 1}) <= std::max(limit, loose_velocity)) return;
  const BodyInfo after = run.world.body(weight.body);
  const Vec moved_point = after.pose.to_world(before.pose.to_local(point));
  const double gain = std::max(length(after.velocity) - length(before.velocity),
                               length(after.velocity_at(moved_point)) - length(before.velocity_at(point)));
  if (gain <= limit) return;
  run.world.teleport(weight.body, before.pose.origin, before.angle);
  run.world.set_velocity(weight.body, before.velocity, before.omega);
  run.world.forget_impulses(weight.body, light_share * character.mass);
  weight.force /= 2;
}

void push_ahead(Run& run, CharacterState& state, const CharacterCollision& collision, Vec carried) {
  const AppliedForce last = state.push;
  state.push = apply_push(run, state, collision, last, carried);
  if (last.force > 0) release(run, collision.character, last, state.push);
}

}  // namespace restep
