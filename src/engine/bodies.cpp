#include <functional>
#include <optional>
#include <span>

#include "base/limits.hpp"
#include "engine/engine.hpp"
#include "scene/spec/shapes.hpp"

namespace restep {

namespace {

// What b2Body::ResetMassData gives, in its order of operations, so that the bits are a plain program's. `I` is
// about the centre.
std::optional<b2MassData> native_mass(const b2Body& body) {
  b2MassData total{.mass = 0, .center = b2Vec2_zero, .I = 0};
  for (const b2Fixture* fixture = body.GetFixtureList(); fixture != nullptr; fixture = fixture->GetNext()) {
    const ColliderRecord& collider = record_of(*fixture);
    if (collider.sensor || collider.density == 0) continue;
    if (!collider.native) return std::nullopt;
    b2MassData part;
    fixture->GetShape()->ComputeMass(&part, collider.density);
    total.mass += part.mass;
    total.center += part.mass * part.center;
    total.I += part.I;
  }
  total.center *= 1.0F / total.mass;
  const float about_origin = total.I;
  total.I -= total.mass * b2Dot(total.center, total.center);
  // Far from the origin, the subtraction leaves only rounding.
  return total.I > 1e-6F * about_origin ? std::optional(total) : std::nullopt;
}

// As SetMassData, or with no mass keys as ResetMassData, but it keeps the velocity.
void set_plain_mass(b2Body& target, const Body& body) {
  const BodyInfo before = info_of(target);
  target.ResetMassData();
  const BodyInfo own = info_of(target);
  const double mass = body.mass > 0 ? body.mass : own.mass;
  if (own.motion == Motion::dynamic && mass > 0) {
    set_mass_only(target, {.mass = to_b2(mass),
                           .center = body.center_of_mass ? to_b2(*body.center_of_mass) : target.GetLocalCenter(),
                           .I = to_b2(body.inertia.value_or(own.mass > 0 ? own.inertia * (mass / own.mass) : 0))});
    place_center_of_mass(target);
  }
  set_velocity_only(target, to_b2(before.velocity), to_b2(before.omega));
}

}  // namespace

void Engine::index(BodyRecord& record) {
  kinematic_bodies.erase(record.id);
  if (record.body->GetType() == b2_kinematicBody)
    kinematic_bodies.emplace_hint(kinematic_bodies.end(), record.id, record.body);
  breakables.index(record);
}

void World::add_body(Id id, const Body& body, bool is_character) {
  BodyRecord& record = engine_->bodies.add(id);
  b2BodyDef definition;
  definition.type = static_cast<b2BodyType>(body.type);
  definition.position = to_b2(body.position);
  definition.angle = to_b2(body.angle);
  definition.awake = body.awake;
  definition.enabled = body.enabled;
  if (engine_->rules.uses_box2d_setters) {
    definition.fixedRotation = body.fixed_rotation;
    definition.linearVelocity = to_b2(body.velocity);  // Box2D's contacts feel even a static body's.
    definition.angularVelocity = to_b2(body.angular_velocity);
  }
  definition.userData.pointer = reinterpret_cast<uintptr_t>(&record);
  record.body = engine_->world.CreateBody(&definition);
  record.was_awake = record.body->IsAwake();
  record.is_character = is_character;
  if (!body.awake) engine_->contacts.prepare_for_sleep(record);
  update_body(id, body);
  set_velocity(id, body.velocity, body.angular_velocity);
}

void World::update_body(Id id, const Body& body) {
  BodyRecord& record = engine_->bodies[id];
  b2Body& target = *record.body;
  engine_->pieces.forget_all();
  if (static_cast<b2BodyType>(body.type) != target.GetType() || body.enabled != target.IsEnabled())
    engine_->sensors.reindex(target);
  if (const auto type = static_cast<b2BodyType>(body.type); type != target.GetType()) {
    const bool was_static = target.GetType() == b2_staticBody;
    const b2Vec2 velocity = target.GetLinearVelocity();
    target.SetType(type);
    if (!engine_->rules.box2d_computes_mass) set_velocity_only(target, velocity, target.GetAngularVelocity());
    // A static body neither sleeps nor wakes.
    if (was_static || type == b2_staticBody) record.was_awake = target.IsAwake();
    if (engine_->rules.updates_contacts_at_once) look_for_contacts(engine_->world);
  }
  target.SetEnabled(body.enabled);
  target.SetLinearDamping(to_b2(body.linear_damping));
  target.SetAngularDamping(to_b2(body.angular_damping));
  target.SetGravityScale(to_b2(body.gravity_scale));
  target.SetBullet(body.bullet);
  if (engine_->rules.box2d_computes_mass) target.SetFixedRotation(body.fixed_rotation);
  if (body.fixed_rotation && !target.IsFixedRotation()) set_velocity_only(target, target.GetLinearVelocity(), 0);
  set_flags_only(target, body.fixed_rotation, body.can_sleep);
  record.break_speed = to_b2(body.break_speed.value_or(-1));
  engine_->index(record);
}

void World::update_mass(Id id, const Body& body, std::span<const Collider* const> colliders) {
  b2Body& target = *engine_->bodies[id].body;
  if (engine_->rules.box2d_computes_mass) return set_plain_mass(target, body);
  if (target.GetType() != b2_dynamicBody) return;
  std::optional<b2MassData> mass;
  if (body.mass == 0 && !body.center_of_mass && !body.inertia) mass = native_mass(target);
  if (!mass) {
    const Moments moments = mass_of(body, colliders, engine_->scene);
    mass = {.mass = to_b2(moments.area), .center = to_b2(moments.centroid), .I = to_b2(moments.inertia)};
  }
  set_mass_only(target, *mass);
}

bool World::exceeds_overlap_limit(Id body) const {
  const b2Body& own = *engine_->bodies[body].body;
  const b2Fixture* first = own.GetFixtureList();
  if (first == nullptr || !own.IsEnabled()) return false;
  const b2Vec2 spot = first->GetAABB(0).GetCenter();
  int there = 0;
  int colliding = 0;
  for_each_fixture_in(engine_->world, {spot, spot}, [&](const b2Fixture& other) {
    if (other.GetBody() == &own || !other.TestPoint(spot)) return true;
    const bool dynamic = own.GetType() == b2_dynamicBody || other.GetBody()->GetType() == b2_dynamicBody;
    const ColliderRecord& a = record_of(*first);
    const ColliderRecord& b = record_of(other);
    if (dynamic && !a.sensor && !b.sensor && a.filter.meets(b.filter)) ++colliding;
    return ++there < limit::overlapping_at_all;
  });
  return colliding >= limit::overlapping_colliding || there >= limit::overlapping_at_all;
}

void World::remove_body(Id id) {
  engine_->world.DestroyBody(engine_->bodies[id].body);
  engine_->kinematic_bodies.erase(id);
  engine_->breakables.remove(id);
  engine_->bodies.remove(id);
}

void World::teleport(Id id, std::optional<Vec> position, std::optional<double> angle) {
  b2Body& body = *engine_->bodies[id].body;
  body.SetTransform(position ? to_b2(*position) : body.GetTransform().p, angle ? to_b2(*angle) : body.GetAngle());
  if (body.GetType() == b2_staticBody) engine_->sensors.reindex(body);
}

void World::set_velocity(Id id, Vec velocity, double omega) {
  set_velocity_only(*engine_->bodies[id].body, to_b2(velocity), to_b2(omega));
}

void World::set_awake(Id id, bool awake) {
  BodyRecord& record = engine_->bodies[id];
  if (!awake) engine_->contacts.prepare_for_sleep(record);
  record.body->SetAwake(awake);
}

void World::wake_around(Id body) {
  if (!engine_->rules.wakes_on_change) return;
  const b2Body& own = *engine_->bodies[body].body;
  for (const b2JointEdge* edge = own.GetJointList(); edge != nullptr; edge = edge->next) edge->other->SetAwake(true);
  if (!own.IsEnabled()) return;
  for (const b2Fixture* fixture = own.GetFixtureList(); fixture != nullptr; fixture = fixture->GetNext()) {
    const ColliderRecord& collider = record_of(*fixture);
    if (collider.sensor) continue;
    const Convex outline = outline_of(*fixture).placed(from_b2(own.GetTransform()));
    constexpr double near = 0.05;
    for_each_fixture_in(engine_->world, to_b2(outline.bounds().grown(near)), [&](b2Fixture& other) {
      b2Body& neighbour = *other.GetBody();
      if (&neighbour == &own || neighbour.GetType() != b2_dynamicBody || record_of(other).sensor ||
          !collider.filter.meets(record_of(other).filter))
        return true;
      if (gap(outline, outline_of(other).placed(from_b2(neighbour.GetTransform()))).distance < near)
        neighbour.SetAwake(true);
      return true;
    });
  }
}

void World::wake_within(const Bounds& bounds) {
  for_each_fixture_in(engine_->world, to_b2(bounds), [](b2Fixture& fixture) {
    if (fixture.GetBody()->GetType() == b2_dynamicBody) fixture.GetBody()->SetAwake(true);
    return true;
  });
}

void World::apply_impulse(Id id, Vec impulse, std::optional<Vec> point, double angular) {
  b2Body& body = *engine_->bodies[id].body;
  if (!body.IsEnabled()) return;
  if (engine_->rules.wakes_on_change) body.SetAwake(true);
  if (point) {
    body.ApplyLinearImpulse(to_b2(impulse), to_b2(*point), true);
  } else {
    body.ApplyLinearImpulseToCenter(to_b2(impulse), true);
  }
  if (angular != 0) body.ApplyAngularImpulse(to_b2(angular), true);
}

void World::apply_force(Id id, Vec force, double torque, bool keep_awake) {
  b2Body& body = *engine_->bodies[id].body;
  if (body.GetType() != b2_dynamicBody || !body.IsEnabled()) return;
  if (keep_awake && (engine_->rules.wakes_on_change || !body.IsAwake())) body.SetAwake(true);
  engine_->world.SetAutoClearForces(true);
  body.ApplyForceToCenter(to_b2(force), false);
  body.ApplyTorque(to_b2(torque), false);
}

void World::set_ground(Id character, Id ground) { engine_->bodies[character].ground = ground; }

BodyInfo World::body(Id id) const { return info_of(*engine_->bodies[id].body); }

Vec World::position(Id id) const { return from_b2(engine_->bodies[id].body->GetPosition()); }

void World::for_each_body(const std::function<void(const BodyInfo&)>& visit) const {
  engine_->bodies.for_each([&](const BodyRecord& record) {
    if (!record.is_character) visit(info_of(*record.body));
  });
}

}  // namespace restep
