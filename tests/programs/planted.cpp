// The program of the table of planted bugs: a ball falls through a gate, a lift stands still, and a coin appears. Its
// first argument names a bug. With a second, it prints a table.
#include <box2d/box2d.h>

#include <cstdio>
#include <string>

#include "../../src/tap/include/restep.h"

namespace {

b2Body* add(b2World& world, b2BodyType type, b2Vec2 place, const char* name) {
  b2BodyDef definition;
  definition.type = type;
  definition.position = place;
  b2Body* body = world.CreateBody(&definition);
  b2CircleShape circle;
  circle.m_radius = 0.5F;
  body->CreateFixture(&circle, 1)->SetSensor(type == b2_staticBody);
  restep_name(body, name);
  return body;
}

}  // namespace

int main(int count, char** arguments) {
  const std::string bug = arguments[1];
  b2World world({0, -10});
  add(world, b2_staticBody, {0, 1}, "gate");
  const b2Body* ball = add(world, b2_dynamicBody, {0, 3}, "ball");
  b2Body* lift = add(world, b2_kinematicBody, {9, 5}, "lift");
  const b2Body* coin = nullptr;
  if (count > 2) std::puts("frame,body,x,y");
  for (int frame = 0; frame <= (bug == "end" ? 90 : 120); ++frame) {
    if (frame == 53 || frame == 54) lift->SetTransform({bug == "move" && frame == 53 ? 59.0F : 9.0F, 5}, 0);
    if (frame == 70 && bug != "event") coin = add(world, b2_kinematicBody, {-9, 5}, "coin");
    if (frame == 117 && bug == "late") lift->SetTransform({9, -5}, 0);
    if (frame > 0) world.Step(1 / 60.0F, 8, 3);
    const auto print = [&](const char* name, const b2Body* body) {
      if (count > 2 && body != nullptr)
        std::printf("%d,%s,%.9g,%.9g\n", frame, name, body->GetPosition().x, body->GetPosition().y);
    };
    print("ball", ball);
    print("lift", lift);
    print("coin", coin);
  }
}
