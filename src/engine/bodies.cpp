#include <functional>
#include <optional>
#include <span>

#include "base/limits.hpp"
#include "engine/engine.hpp"
#include "scene/shapes.hpp"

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

void set_flag(b2Body& body, int flag, bool on) {
  body.m_flags = static_cast<uint16>(on ? body.m_flags | flag : body.m_flags & ~flag);
}

BodyReading reading_of(const b2Body& body) {
  return {.pose = wide(body.m_xf),
          .angle = body.m_sweep.a,
          .center = wide(body.m_sweep.c),
          .velocity = wide(body.m_linearVelocity),
          .omega = body.m_angularVelocity,
          .mass = body.m_mass,
          .inertia = body.m_I,
          .gravity_scale = body.m_gravityScale,
          .motion = static_cast<Motion>(body.m_type),
          .awake = body.IsAwake(),
          .enabled = body.IsEnabled(),
          .force = wide(body.m_force),
          .torque = body.m_torque};
}

}  // namespace

void Engine::track(BodyRecord& record) {
  kinematic.erase(record.id);
  breakable.erase(record.id);
  if (record.body->m_type == b2_kinematicBody) kinematic.emplace_hint(kinematic.end(), record.id, &record);
  if (record.body->m_type == b2_dynamicBody && record.break_speed >= 0)
    breakable.emplace_hint(breakable.end(), record.id, &record);
}

void World::add_body(Id id, const Body& body, bool is_character) {
  BodyRecord& record = engine_->bodies.add(id);
  b2BodyDef definition;
  definition.type = static_cast<b2BodyType>(body.type);
  definition.position = narrow(body.position);
  definition.angle = narrow(body.angle);
  definition.awake = body.awake;
  definition.enabled = body.enabled;
  definition.userData.pointer = reinterpret_cast<uintptr_t>(&record);
  record.body = engine_->world.CreateBody(&definition);
  record.was_awake = record.body->IsAwake();
  record.is_character = is_character;
  if (!body.awake) engine_->put_to_sleep.push_back(id);
  update_body(id, body);
  set_velocity(id, body.velocity, body.angular_velocity);
}

void World::update_body(Id id, const Body& body) {
  BodyRecord& record = engine_->bodies[id];
  b2Body& target = *record.body;
  if (const auto type = static_cast<b2BodyType>(body.type); type != target.m_type) {
    const bool was_static = target.m_type == b2_staticBody;
    const b2Vec2 velocity = target.m_linearVelocity;
    target.SetType(type);
    if (type != b2_staticBody) target.m_linearVelocity = velocity;
    // A static body neither sleeps nor wakes.
    if (was_static || type == b2_staticBody) record.was_awake = target.IsAwake();
    engine_->world.m_newContacts = true;
  }
  target.SetEnabled(body.enabled);
  target.m_linearDamping = narrow(body.linear_damping);
  target.m_angularDamping = narrow(body.angular_damping);
  target.m_gravityScale = narrow(body.gravity_scale);
  if (body.fixed_rotation && !target.IsFixedRotation()) target.m_angularVelocity = 0;
  set_flag(target, b2Body::e_fixedRotationFlag, body.fixed_rotation);
  set_flag(target, b2Body::e_bulletFlag, body.bullet);
  set_flag(target, b2Body::e_autoSleepFlag, body.can_sleep);
  record.break_speed = narrow(body.break_speed.value_or(-1));
  engine_->track(record);
}

void World::weigh(Id id, const Body& body, std::span<const Collider* const> colliders) {
  b2Body& target = *engine_->bodies[id].body;
  if (target.m_type != b2_dynamicBody) return;
  std::optional<b2MassData> mass;
  if (body.mass == 0 && !body.center_of_mass && !body.inertia) mass = native_mass(target);
  if (!mass) {
    const Moments moments = mass_of(body, colliders, engine_->scene);
    mass = {.mass = narrow(moments.area), .center = narrow(moments.centroid), .I = narrow(moments.inertia)};
  }
  target.m_mass = mass->mass;
  target.m_invMass = 1.0F / mass->mass;
  target.m_I = body.fixed_rotation ? 0 : mass->I;
  target.m_invI = target.m_I > 0 ? 1.0F / target.m_I : 0;
  if (mass->center == target.m_sweep.localCenter) return;
  target.m_sweep.localCenter = mass->center;
  target.m_sweep.c0 = target.m_sweep.c = b2Mul(target.m_xf, mass->center);
}

bool World::is_heaped(Id body) const {
  const b2Body& own = *engine_->bodies[body].body;
  const b2Fixture* first = own.GetFixtureList();
  if (first == nullptr || !own.IsEnabled()) return false;
  const b2Vec2 spot = first->GetAABB(0).GetCenter();
  int there = 0;
  int colliding = 0;
  for_each_fixture_in(engine_->world, {spot, spot}, [&](const b2Fixture& other) {
    if (other.GetBody() == &own || !other.TestPoint(spot)) return true;
    const bool dynamic = own.m_type == b2_dynamicBody || other.GetBody()->m_type == b2_dynamicBody;
    const ColliderRecord& a = record_of(*first);
    const ColliderRecord& b = record_of(other);
    if (dynamic && !a.sensor && !b.sensor && a.filter.meets(b.filter)) ++colliding;
    return ++there < limit::heaped_at_all;
  });
  return colliding >= limit::heaped_colliding || there >= limit::heaped_at_all;
}

void World::remove_body(Id id) {
  engine_->world.DestroyBody(engine_->bodies[id].body);
  engine_->kinematic.erase(id);
  engine_->breakable.erase(id);
  engine_->bodies.remove(id);
}

void World::teleport(Id id, std::optional<Vec> position, std::optional<double> angle) {
  b2Body& body = *engine_->bodies[id].body;
  body.SetTransform(position ? narrow(*position) : body.m_xf.p, angle ? narrow(*angle) : body.m_sweep.a);
}

void World::set_velocity(Id id, Vec velocity, double omega) {
  b2Body& body = *engine_->bodies[id].body;
  if (body.m_type == b2_staticBody) return;
  body.m_linearVelocity = narrow(velocity);
  body.m_angularVelocity = narrow(omega);
}

void World::set_awake(Id id, bool awake) {
  b2Body& body = *engine_->bodies[id].body;
  if (!awake) {
    // It may just have been moved, and Box2D would keep its old contacts until it wakes.
    for (b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) {
      if (edge->contact->IsTouching() && fresh_manifold(*edge->contact).pointCount == 0)
        edge->contact->Update(engine_.get());
    }
    engine_->put_to_sleep.push_back(id);
  }
  body.SetAwake(awake);
}

void World::wake_around(Id body) {
  const b2Body& own = *engine_->bodies[body].body;
  for (const b2JointEdge* edge = own.GetJointList(); edge != nullptr; edge = edge->next) edge->other->SetAwake(true);
  if (!own.IsEnabled()) return;
  for (const b2Fixture* fixture = own.GetFixtureList(); fixture != nullptr; fixture = fixture->GetNext()) {
    const ColliderRecord& collider = record_of(*fixture);
    if (collider.sensor) continue;
    const Convex outline = outline_of(*fixture).placed(wide(own.m_xf));
    constexpr double near = 0.05;
    for_each_fixture_in(engine_->world, narrow(outline.bounds().grown(near)), [&](b2Fixture& other) {
      b2Body& neighbour = *other.GetBody();
      if (&neighbour == &own || neighbour.m_type != b2_dynamicBody || record_of(other).sensor ||
          !collider.filter.meets(record_of(other).filter))
        return true;
      if (gap(outline, outline_of(other).placed(wide(neighbour.m_xf))).distance < near) neighbour.SetAwake(true);
      return true;
    });
  }
}

void World::wake_within(const Bounds& bounds) {
  for_each_fixture_in(engine_->world, narrow(bounds), [](b2Fixture& fixture) {
    if (fixture.GetBody()->m_type == b2_dynamicBody) fixture.GetBody()->SetAwake(true);
    return true;
  });
}

void World::apply_impulse(Id id, Vec impulse, std::optional<Vec> point, double angular) {
  b2Body& body = *engine_->bodies[id].body;
  if (!body.IsEnabled()) return;
  body.SetAwake(true);
  if (point) {
    body.ApplyLinearImpulse(narrow(impulse), narrow(*point), true);
  } else {
    body.ApplyLinearImpulseToCenter(narrow(impulse), true);
  }
  if (angular != 0) body.ApplyAngularImpulse(narrow(angular), true);
}

void World::apply_force(Id id, Vec force, double torque, bool keep_awake) {
  b2Body& body = *engine_->bodies[id].body;
  if (body.m_type != b2_dynamicBody || !body.IsEnabled()) return;
  if (keep_awake) body.SetAwake(true);
  engine_->world.SetAutoClearForces(true);
  body.ApplyForceToCenter(narrow(force), false);
  body.ApplyTorque(narrow(torque), false);
}

void World::set_ground(Id character, Id ground) { engine_->bodies[character].ground = ground; }

BodyReading World::body(Id id) const { return reading_of(*engine_->bodies[id].body); }

void World::for_each_body(const std::function<void(const BodyReading&)>& visit) const {
  engine_->bodies.for_each([&](const BodyRecord& record) {
    if (!record.is_character) visit(reading_of(*record.body));
  });
}

}  // namespace restep
