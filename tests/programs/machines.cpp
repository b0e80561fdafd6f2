// A pendulum, a slider and a pulley, each with a motion that follows from physics. machines.toml has the answers.
#include <box2d/box2d.h>

#include <cmath>

#include "../../src/tap/include/restep.h"

namespace {

b2Body* add_disc(b2World& world, b2Vec2 place, float mass, const char* name) {
  b2BodyDef definition;
  definition.type = mass > 0 ? b2_dynamicBody : b2_staticBody;
  definition.position = place;
  definition.allowSleep = false;
  b2Body* body = world.CreateBody(&definition);
  b2CircleShape disc;
  disc.m_radius = 0.1F;
  body->CreateFixture(&disc, mass / (b2_pi * 0.01F));
  restep_name(body, name);
  return body;
}

}  // namespace

int main() {
  b2World world({0, -10});
  b2Body* pivot = add_disc(world, {0, 0}, 0, "pivot");

  b2RevoluteJointDef hinge;
  hinge.Initialize(pivot, add_disc(world, {2 * std::sin(0.1F), -2 * std::cos(0.1F)}, 1, "bob"), {0, 0});
  world.CreateJoint(&hinge);

  b2PrismaticJointDef rail;
  rail.Initialize(pivot, add_disc(world, {10, 0}, 1, "slider"), {10, 0}, {0.8F, -0.6F});
  world.CreateJoint(&rail);

  b2Body* light = add_disc(world, {-10, -20}, 1, "light");
  b2Body* heavy = add_disc(world, {-8, -20}, 3, "heavy");
  b2PulleyJointDef pulley;
  pulley.Initialize(light, heavy, {-10, 0}, {-8, 0}, {-10, -20}, {-8, -20}, 1);
  world.CreateJoint(&pulley);

  for (;;) world.Step(1 / 240.0F, 8, 3);
}
