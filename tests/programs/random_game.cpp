// Calls Box2D's functions at random, between steps and in its callbacks. Its argument is the seed.
#include <cstdlib>
#include <random>
#include <vector>

#include "log.hpp"

namespace {

std::mt19937 dice;  // NOLINT(bugprone-*,cert-*)
unsigned below(unsigned count) { return static_cast<unsigned>(dice() % count); }
float between(float low, float high) { return low + (high - low) * static_cast<float>(below(10'000)) / 10'000; }
b2Vec2 point(float reach) {
  const float x = between(-reach, reach);
  return {x, between(-reach, reach)};
}

struct Callbacks : b2ContactListener, b2ContactFilter {
  bool ShouldCollide(b2Fixture* a, b2Fixture* b) override {
    return below(20) != 0 && b2ContactFilter::ShouldCollide(a, b);
  }
  void BeginContact(b2Contact* contact) override {
    if (below(10) == 0) contact->GetFixtureB()->GetBody()->SetLinearVelocity({0, 5});
    if (below(10) == 0) contact->GetFixtureA()->GetBody()->ApplyForceToCenter({9, 9}, true);
    if (below(10) == 0) contact->SetRestitution(0.8F);
  }
  void PreSolve(b2Contact* contact, const b2Manifold* /*old*/) override {
    if (below(50) == 0) contact->SetEnabled(false);
    if (below(200) == 0) contact->SetTangentSpeed(between(-2, 2));
  }
};

void add_shape(b2Body* body) {
  b2PolygonShape polygon;
  b2CircleShape circle;
  b2FixtureDef fixture;
  fixture.density = between(0.5F, 3);
  fixture.isSensor = below(8) == 0;
  fixture.shape = below(3) == 0 ? static_cast<b2Shape*>(&circle) : &polygon;
  circle.m_radius = between(0.2F, 0.6F);
  circle.m_p = point(0.3F);
  const b2Vec2 center = point(0.4F);
  polygon.SetAsBox(0.4F, 0.25F, center, between(-7, 7));
  const std::vector<b2Vec2> corners{center, center + b2Vec2(between(0.4F, 1), 0), center + b2Vec2(0.1F, 0.7F)};
  if (below(2) == 0) polygon.Set(corners.data(), 3);
  body->CreateFixture(&fixture);
}

void add_joint(b2World& world, b2Body* a, b2Body* b) {
  b2RevoluteJointDef hinge;
  hinge.Initialize(a, b, b->GetPosition());
  hinge.maxMotorTorque = 5;
  b2PrismaticJointDef slider;
  slider.Initialize(a, b, b->GetPosition(), point(2) + b2Vec2(3, 0));
  b2DistanceJointDef spring;
  spring.Initialize(a, b, a->GetPosition(), b->GetPosition());
  spring.minLength = 0;
  spring.stiffness = 20;
  b2MotorJointDef motor;
  motor.Initialize(a, b);
  b2WeldJointDef weld;
  weld.Initialize(a, b, b->GetPosition());
  const std::vector<b2JointDef*> kinds{&hinge, &hinge, &slider, &spring, &motor, &weld};
  world.CreateJoint(kinds[below(6)]);
}

void change_joint(b2World& world, b2Joint* joint) {
  if (below(3) == 0) return world.DestroyJoint(joint);
  if (joint->GetType() == e_distanceJoint) static_cast<b2DistanceJoint*>(joint)->SetLength(between(1, 3));
  if (joint->GetType() != e_revoluteJoint) return;
  auto* hinge = static_cast<b2RevoluteJoint*>(joint);
  hinge->EnableMotor(below(2) == 0);
  hinge->SetMotorSpeed(between(-3, 3));
  hinge->SetLimits(between(-1, 0), 0.5F);
  hinge->EnableLimit(below(2) == 0);
}

void change_fixture(b2Body* body, b2Fixture* fixture) {
  b2Filter filter;
  filter.groupIndex = static_cast<int16>(static_cast<int>(below(3)) - 1);
  switch (below(5)) {
    case 0: return fixture->SetFilterData(filter);
    case 1: return fixture->SetSensor(true);
    case 2: return fixture->SetFriction(between(0, 1));
    case 3: fixture->SetDensity(between(1, 4)); return body->ResetMassData();
    default:
      if (fixture->GetNext() != nullptr) body->DestroyFixture(fixture);
  }
}

void change_body(b2World& world, b2Body* body) {
  const b2MassData mass{between(1, 3), point(0.1F), 1};
  switch (below(16)) {
    case 0: return body->SetLinearVelocity(point(5));
    case 1: return body->ApplyLinearImpulse(point(3), body->GetPosition(), true);
    case 2: return body->SetTransform(point(4), between(-3, 3));
    case 3: return body->SetType(below(2) == 0 ? b2_dynamicBody : static_cast<b2BodyType>(below(2)));
    case 4: return body->SetEnabled(below(3) != 0);
    case 5: return body->SetAwake(below(2) == 0);
    case 6: return body->SetFixedRotation(below(2) == 0);
    case 7: return body->SetMassData(&mass);
    case 8: return body->SetBullet(below(2) == 0);
    case 9: return body->SetLinearDamping(between(0, 3));
    case 10: return add_shape(body);
    case 11: return body->ApplyTorque(between(-9, 9), false);
    case 12:
      if (body->GetJointList() != nullptr) change_joint(world, body->GetJointList()->joint);
      return;
    default: change_fixture(body, body->GetFixtureList());
  }
}

}  // namespace

int main(int /*count*/, char** arguments) {
  dice.seed(std::strtoul(arguments[1], nullptr, 10));
  b2World world({0, -10});
  Log log(world);
  Callbacks callbacks;
  world.SetContactListener(&callbacks);
  world.SetContactFilter(&callbacks);
  const std::vector<b2Vec2> corners{{-6, -6}, {-6, 6}, {6, 6}, {6, -6}};
  b2ChainShape walls;
  walls.CreateLoop(corners.data(), 4);
  log.add(b2_staticBody, {0, 0})->CreateFixture(&walls, 0);

  std::vector<b2Body*> bodies;
  for (int frame = 0; frame < 200; ++frame) {
    for (unsigned left = frame == 0 ? 40 : below(4); left > 0; --left) {
      const unsigned count = static_cast<unsigned>(bodies.size());
      const unsigned choice = count < 4 ? 0 : below(20);
      const unsigned first = count > 0 ? below(count) : 0;
      if (choice < 2) {
        add_shape(bodies.emplace_back(log.add(b2_dynamicBody, point(5))));
      } else if (choice == 2) {
        world.DestroyBody(bodies[first]);
        bodies.erase(bodies.begin() + first);
      } else if (choice == 3) {
        add_joint(world, bodies[first], bodies[(first + 1) % count]);
      } else {
        change_body(world, bodies[first]);
      }
    }
    // What games do at every frame.
    bodies[0]->SetLinearVelocity({between(-1, 1), bodies[0]->GetLinearVelocity().y});
    bodies[1]->SetTransform(point(0.1F), 0);
    bodies[2]->ApplyForceToCenter(point(5), true);
    log.step();
  }
}
