
#include <box2d/box2d.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/hash.hpp"
#include "engine/engine.hpp"

// Goldens store this fingerprint, so the worlds below must never change.

namespace restep {
namespace {

using Samples = std::vector<float>;

b2Body* add_body(b2World& world, const b2Shape& shape, b2Vec2 position, b2Vec2 velocity = {0, 0}, float spin = 0) {
  b2BodyDef definition;
  definition.type = b2_dynamicBody;
  definition.position = position;
  definition.linearVelocity = velocity;
  definition.angularVelocity = spin;
  b2Body* body = world.CreateBody(&definition);
  body->CreateFixture(&shape, 1);
  return body;
}

b2Body* add_ground(b2World& world) {
  const b2BodyDef definition;
  return world.CreateBody(&definition);
}

void step_and_sample(b2World& world, int steps, Samples& samples) {
  for (int step = 0; step < steps; ++step) world.Step(1.0F / 30, 4, 2);
  for (const b2Body* body = world.GetBodyList(); body != nullptr; body = body->GetNext()) {
    samples.insert(samples.end(),
                   {body->GetPosition().x, body->GetPosition().y, body->GetAngle(), body->GetLinearVelocity().x,
                    body->GetLinearVelocity().y, body->GetAngularVelocity()});
  }
}

// Hulls, resting and overlapping contacts, a chain, bullets, and a body at the speed cap.
void sample_collisions(Samples& samples) {
  b2World world({0, -10});
  const std::array<b2Vec2, 3> floor{{{9, 0}, {0, 0}, {-9, 0.5F}}};
  b2ChainShape chain;
  chain.CreateChain(floor.data(), floor.size(), {10, 0}, {-10, 0.5F});
  add_ground(world)->CreateFixture(&chain, 0);

  const std::array<b2Vec2, 6> corners{
      {{0.1F, 0.6F}, {-0.5F, 0.2F}, {-0.3F, -0.4F}, {0.4F, -0.4F}, {0.55F, 0.1F}, {0, 0}}};
  b2PolygonShape hull;
  hull.Set(corners.data(), corners.size());
  for (const b2Vec2 vertex : std::span(hull.m_vertices, static_cast<std::size_t>(hull.m_count)))
    samples.insert(samples.end(), {vertex.x, vertex.y});
  b2PolygonShape box;
  box.SetAsBox(0.5F, 0.3F);
  b2CircleShape ball;
  ball.m_radius = 0.1F;

  add_body(world, box, {2, 0.3F}, {1, 0});
  add_body(world, box, {2.1F, 0.7F});
  add_body(world, hull, {-3, 2}, {1, -40}, 5);
  add_body(world, ball, {5.5F, 0.5F}, {-50, 0})->SetBullet(true);
  add_body(world, ball, {0, 20}, {900, 0}, 900);
  step_and_sample(world, 6, samples);
}

void sample_joints(Samples& samples) {
  b2World world({0, -10});
  b2Body* ground = add_ground(world);
  b2CircleShape disc;
  disc.m_radius = 0.4F;
  disc.m_p = {0.1F, 0.05F};
  b2Vec2 at{0, 0};
  // Each joint gets a body of its own, thrown so that the joint has work to do.
  const auto next_body = [&] {
    at.x += 3;
    return add_body(world, disc, at, {2, 1}, 3);
  };
  const b2Vec2 above{0, 1};

  b2RevoluteJointDef revolute;
  revolute.Initialize(ground, next_body(), {3, 1});
  revolute.enableLimit = revolute.enableMotor = true;
  revolute.upperAngle = 0.05F;
  revolute.maxMotorTorque = 1;
  world.CreateJoint(&revolute);

  b2PrismaticJointDef prismatic;
  prismatic.Initialize(ground, next_body(), {6, 0}, {0.6F, 0.8F});
  prismatic.enableLimit = prismatic.enableMotor = true;
  prismatic.upperTranslation = 0.05F;
  prismatic.maxMotorForce = 1;
  world.CreateJoint(&prismatic);

  b2GearJointDef gear;
  revolute.Initialize(ground, gear.bodyA = next_body(), {9, 0});
  prismatic.Initialize(ground, gear.bodyB = next_body(), {12, 0}, above);
  revolute.enableLimit = prismatic.enableLimit = false;
  gear.joint1 = world.CreateJoint(&revolute);
  gear.joint2 = world.CreateJoint(&prismatic);
  gear.ratio = 2;
  world.CreateJoint(&gear);

  b2WheelJointDef wheel;
  wheel.Initialize(ground, next_body(), {15, 0}, above);
  b2LinearStiffness(wheel.stiffness, wheel.damping, 3, 0.5F, wheel.bodyA, wheel.bodyB);
  world.CreateJoint(&wheel);

  b2WeldJointDef weld;
  weld.Initialize(ground, next_body(), {18, 1});
  b2AngularStiffness(weld.stiffness, weld.damping, 3, 0.5F, weld.bodyA, weld.bodyB);
  world.CreateJoint(&weld);

  b2DistanceJointDef distance;
  distance.Initialize(ground, next_body(), {20, -1}, {21, 0.2F});
  distance.minLength = 1;
  distance.stiffness = 20;
  world.CreateJoint(&distance);

  b2PulleyJointDef pulley;
  b2Body* counterweight = next_body();
  pulley.Initialize(counterweight, next_body(), {24, 2}, {27, 2}, {24, 0}, {27, 0}, 1.5F);
  world.CreateJoint(&pulley);

  b2MouseJointDef mouse;
  mouse.bodyA = ground;
  mouse.bodyB = next_body();
  mouse.target = at;
  mouse.maxForce = mouse.stiffness = 50;
  mouse.damping = 2;
  world.CreateJoint(&mouse);

  b2FrictionJointDef friction;
  friction.Initialize(ground, next_body(), {33, 0.2F});
  friction.maxForce = friction.maxTorque = 2;
  world.CreateJoint(&friction);

  b2MotorJointDef motor;
  motor.Initialize(ground, next_body());
  motor.maxForce = motor.maxTorque = 20;
  world.CreateJoint(&motor);

  step_and_sample(world, 3, samples);
}

// Box2D's three sleep constants, each found by bisection: the time at rest, and the speed and spin that count as rest.
void sample_sleep(Samples& samples) {
  for (const b2Vec3 limit : {b2Vec3{16, 0, 0}, b2Vec3{0, 0.125F, 0}, b2Vec3{0, 0, 0.09F}}) {
    b2World world({0, 0});
    b2BodyDef definition;
    definition.type = b2_dynamicBody;
    b2Body* body = world.CreateBody(&definition);
    const bool finds_time = limit.x > 0;
    float low = 0;
    float high = 1;
    for (int halving = 0; halving < 12; ++halving) {
      const float middle = (low + high) / 2;
      body->SetAwake(true);
      body->SetLinearVelocity({limit.y * middle, 0});
      body->SetAngularVelocity(limit.z * middle);
      world.Step(finds_time ? limit.x * middle : 16, 1, 1);
      (body->IsAwake() == finds_time ? low : high) = middle;
    }
    samples.push_back(low);
  }
}

}  // namespace

std::uint64_t engine_fingerprint() {
  check_box2d_library();
  Samples samples;
  sample_collisions(samples);
  sample_joints(samples);
  sample_sleep(samples);
  return hash_text(bytes_of<float>(samples));
}

}  // namespace restep
