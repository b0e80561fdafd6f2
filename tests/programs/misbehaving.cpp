// A falling ball whose program misbehaves at frame 20, in the way that its argument names.
#include <box2d/box2d.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "../../src/tap/include/restep.h"

int main(int /*count*/, char** arguments) {
  const std::string fault = arguments[1];
  std::puts("the game's own words");
  b2World menu({0, -1});
  b2World world({0, -10});
  b2BodyDef definition;
  definition.type = b2_dynamicBody;
  b2CircleShape circle;
  circle.m_radius = 0.5F;
  for (b2World* home : {&menu, &world, &world}) {
    definition.position.x += 5;
    b2Body* ball = home->CreateBody(&definition);
    ball->CreateFixture(&circle, 1);
    restep_name(ball, "ball");
  }
  for (int frame = 0; frame < 40 && fault != "idle"; ++frame) {
    const auto is_now = [&](const char* name) { return frame == 20 && fault == name; };
    if (is_now("crash")) std::abort();
    if (is_now("fork") && fork() == 0) {
      setsid();
      world.Step(1, 8, 3);
      pause();
    }
    if (is_now("hang")) {
      std::fclose(std::fopen("hanging", "w"));
      pause();
    }
    if (is_now("shift")) world.ShiftOrigin({1, 0});
    world.Step(is_now("pause") ? 0 : is_now("vary") ? 0.02F : 0.01F, 8, 3);
    if (fault == "two_worlds") menu.Step(0.5F, 8, 3);
  }
}
