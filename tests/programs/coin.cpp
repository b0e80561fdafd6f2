// A ball falls through a sensor onto the floor, beside a wheel. The arguments are its friction and the wheel's speed.

#include <cstdlib>

#include "../../src/tap/include/restep.h"
#include "log.hpp"

int main(int count, char** words) {
  if (count != 3) return 2;
  b2World world({0, -10});
  const auto add = [&](const char* name, b2BodyType type, b2Vec2 position) {
    b2BodyDef definition;
    definition.type = type;
    definition.position = position;
    b2Body* body = world.CreateBody(&definition);
    restep_name(body, name);
    return body;
  };
  add_box(add("floor", b2_staticBody, {0, -0.5F}), 30, 0.5F);
  add_circle(add("coin", b2_staticBody, {0, 2}), 0.5F)->SetSensor(true);
  b2Body* wheel = add("wheel", b2_kinematicBody, {9, 9});
  add_circle(wheel, 1);
  wheel->SetAngularVelocity(std::strtof(words[2], nullptr));
  b2Body* ball = add("ball", b2_dynamicBody, {0, 4});
  b2CircleShape shape;
  shape.m_radius = 0.5F;
  b2FixtureDef fixture;
  fixture.shape = &shape;
  fixture.density = 1;
  fixture.friction = std::strtof(words[1], nullptr);
  ball->CreateFixture(&fixture);
  ball->SetAngularVelocity(5);
  for (int frame = 0; frame < 90; ++frame) world.Step(1.0F / 60, 8, 3);
}
