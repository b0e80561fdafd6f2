#include "sim/life_cycle.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "scene/load/read_entities.hpp"
#include "scene/spec/shapes.hpp"
#include "sim/character/characters.hpp"

namespace restep {

namespace {

std::vector<const Collider*> collider_specs(const Run& run, Id body) {
  std::vector<const Collider*> specs;
  for (const Id id : run.entities.colliders_of(body)) specs.push_back(&run.entities.get<Collider>(id));
  return specs;
}

// Its colliders have the ids that follow its own.
void build_body(Run& run, Id id, const BodyPlan& plan) {
  run.world.add_body(id, plan.body);
  for (Id next = id; const Collider& collider : plan.colliders) run.world.add_collider(++next, id, collider);
  const bool box2d_computes_mass = run.scene.world.flags().box2d_computes_mass;
  if (!box2d_computes_mass || plan.body.mass > 0 || plan.body.inertia || plan.body.center_of_mass)
    run.world.update_mass(id, plan.body, colliders_of(plan));
  // Box2D changes the velocity when a fixture moves the centre of mass.
  if (box2d_computes_mass) run.world.set_velocity(id, plan.body.velocity, plan.body.angular_velocity);
  run.forces.hold(id, plan.body);
  refuse_overcrowding(run, id, plan.at);
}

void build_character(Run& run, Id id, const Character& character, const Location& at) {
  run.world.add_body(id, {.type = Motion::kinematic, .position = character.position, .can_sleep = false}, true);
  run.world.add_collider(id, id, collider_of(character));
  refuse_overcrowding(run, id, at);
  run.characters.place(id, character.position);
}

std::pair<Id, Id> joined_bodies(const Run& run, const Joint& joint, const Location& at) {
  const auto body = [&](const std::string& name) {
    const Id id = run.entities.find(name);
    if (id == no_id || run.entities.kind(id) != Kind::body) refuse(at, "there is no body `{}` to join", name);
    return id;
  };
  if (joint.a == joint.b) refuse(at, "a joint needs two bodies, and both of these are `{}`", joint.b);
  return {joint.a.empty() ? no_id : body(joint.a), body(joint.b)};
}

// A gear joins the `b` of each of its two joints.
void add_joint(Run& run, Id id, const Joint& joint, const Location& at) {
  if (joint.type != JointType::gear) {
    const auto [a, b] = joined_bodies(run, joint, at);
    return run.world.add_joint(id, a, b, joint);
  }
  std::array<Id, 2> joints{};
  std::array<Id, 2> bodies{};
  for (std::size_t side = 0; side < 2; ++side) {
    const std::string& name = side == 0 ? joint.joint_a : joint.joint_b;
    joints[side] = run.entities.find(name);
    if (joints[side] == no_id || run.entities.kind(joints[side]) != Kind::joint)
      refuse(at, "there is no joint `{}` for this gear", name);
    const auto& geared = run.entities.get<Joint>(joints[side]);
    const auto body = [&](const std::string& body_name) {
      return body_name.empty() ? nullptr : &run.entities.get<Body>(run.entities.find(body_name));
    };
    check_geared_joint(geared, body(geared.a), body(geared.b), at);
    bodies[side] = run.entities.find(geared.b);
  }
  if (bodies[0] == bodies[1])
    refuse(at, "a gear needs two bodies, and both of its joints move `{}`", run.entities.name(bodies[0]));
  run.world.add_joint(id, bodies[0], bodies[1], joint, joints);
}

Id register_entity(Run& run, Registry::Spec spec, Id owner, const Location& at) {
  return run.changed.emplace_back(run.entities.add(std::move(spec), owner, at));
}

void check_piece_count(const Run& run, const Location& at) {
  if (run.world.piece_count() > limit::entities)
    refuse(at, "the colliders now need more than the limit of {} engine pieces", limit::entities);
}

void mark_removed(Run& run, Id id) {
  run.entities.remove(id);
  run.gone.push_back(id);
}

}  // namespace

void refuse_overcrowding(const Run& run, Id id, const Location& at) {
  const Vec spot = run.world.body(id).pose.origin;
  constexpr std::size_t pieces_of_a_character = 3;
  const bool crowded = run.entities.kind(id) == Kind::character
                           ? run.world.pieces_within({.low = spot, .high = spot}).size() >
                                 pieces_of_a_character * limit::overlapping_colliding
                           : run.world.exceeds_overlap_limit(id);
  if (!crowded) return;
  refuse(at,
         "`{}` is heaped on one spot with hundreds of other bodies, which would take minutes a step (the limit is {} "
         "that collide); give each its own `position`, as in [\"1.1 * i\", 0]",
         run.entities.name(id), limit::overlapping_colliding);
}

void create_scene(Run& run) {
  const Scene& scene = run.scene;
  std::vector<Id> late_gears;
  for (Id id = 1; id <= scene.entries.size(); ++id) {
    const Entry& entry = scene.entries[id - 1];
    if (entry.kind == Kind::body) build_body(run, id, scene.bodies[entry.index]);
    if (entry.kind == Kind::character)
      build_character(run, id, scene.characters[entry.index].spec, scene.characters[entry.index].at);
    if (entry.kind != Kind::joint) continue;
    const auto& [joint, at] = scene.joints[entry.index];
    if (joint.type != JointType::gear ||
        std::max(run.entities.find(joint.joint_a), run.entities.find(joint.joint_b)) < id) {
      add_joint(run, id, joint, at);
      continue;
    }
    // A gear that is written before one of its joints is built last.
    Joint waiting = joint;
    waiting.enabled = false;
    add_joint(run, late_gears.emplace_back(id), waiting, at);
  }
  for (const Id id : late_gears) run.world.update_joint(id, run.entities.get<Joint>(id));
}

Id spawn_body(Run& run, BodyPlan plan) {
  const Id id = register_entity(run, plan.body, no_id, plan.at);
  for (const Collider& collider : plan.colliders) register_entity(run, collider, id, plan.at);
  build_body(run, id, plan);
  check_piece_count(run, plan.at);
  // An awake dynamic body wakes what it touches by itself.
  if (plan.body.type != Motion::dynamic) run.world.wake_around(id);
  return id;
}

Id spawn_collider(Run& run, Id body, Collider collider, const Location& at) {
  const Id id = register_entity(run, std::move(collider), body, at);
  run.world.add_collider(id, body, run.entities.get<Collider>(id));
  check_piece_count(run, at);
  update_mass(run, body, at);
  refuse_overcrowding(run, body, at);
  wake(run, body);
  run.world.wake_around(body);
  return id;
}

Id spawn_joint(Run& run, Joint joint, const Location& at) {
  const Id id = register_entity(run, std::move(joint), no_id, at);
  add_joint(run, id, run.entities.get<Joint>(id), at);
  const auto [a, b] = run.world.bodies_of(id);
  wake(run, a);
  wake(run, b);
  return id;
}

Id spawn_character(Run& run, Character character, const Location& at) {
  const Id id = register_entity(run, std::move(character), no_id, at);
  build_character(run, id, run.entities.get<Character>(id), at);
  return id;
}

void wake(Run& run, Id body) {
  if (body != no_id && run.scene.world.flags().wakes_on_change) run.world.set_awake(body, true);
}

void update_mass(Run& run, Id body, const Location& at) {
  run.changed.push_back(body);
  if (run.scene.world.flags().box2d_computes_mass) return;
  const Body& spec = run.entities.get<Body>(body);
  const std::vector<const Collider*> colliders = collider_specs(run, body);
  check_body(spec, colliders, run.scene, at);
  run.world.update_mass(body, spec, colliders);
  // A spring given in hertz follows the mass.
  for (const Id joint : run.world.joints_of(body)) run.world.update_joint(joint, run.entities.get<Joint>(joint));
}

void remove_gears_of(Run& run, Id joint) {
  for (const Id gear : run.world.gears_of(joint)) remove_entity(run, gear, {});
}

void remove_entity(Run& run, Id id, const Location& at) {
  switch (run.entities.kind(id)) {
    case Kind::body:
      run.world.wake_around(id);
      for (const Id joint : run.world.joints_of(id)) {
        // It may be a gear that went with an earlier one.
        if (run.entities.exists(joint)) remove_entity(run, joint, at);
      }
      for (const Id collider : run.entities.colliders_of(id) | std::views::reverse) {
        run.world.remove_collider(collider);
        mark_removed(run, collider);
      }
      run.world.remove_body(id);
      run.forces.remove_body(id);
      run.moves.cancel(id);
      break;
    case Kind::collider:
      run.world.wake_around(run.entities.owner(id));
      wake(run, run.entities.owner(id));
      run.world.remove_collider(id);
      mark_removed(run, id);
      return update_mass(run, run.entities.owner(id), at);
    case Kind::character:
      run.characters.remove(id);
      run.world.remove_collider(id);
      run.world.remove_body(id);

      break;
    case Kind::joint:
      remove_gears_of(run, id);
      run.world.remove_joint(id);
      break;
    case Kind::area: run.areas.disturb(id); break;
    case Kind::query: unreachable();
  }
  mark_removed(run, id);
}

}  // namespace restep
