// A game with no window, for searches. Its puck moves in a closed room. Arguments:
//   leaks     the left wall has a gap, which the puck can reach by rising
//   crashes   it aborts if `lift` is tapped three times while the puck is right of x = 2
//   threaded  it steps on a second thread
//   own_pid   its forks differ from it, since it asks whether it is the process that started
#include <box2d/box2d.h>
#include <restep.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <thread>

namespace {

b2Body* add_box(b2World& world, b2BodyType type, b2Vec2 position, b2Vec2 half_size) {
  b2BodyDef definition;
  definition.type = type;
  definition.position = position;
  definition.fixedRotation = true;
  b2Body* body = world.CreateBody(&definition);
  b2PolygonShape shape;
  shape.SetAsBox(half_size.x, half_size.y);
  body->CreateFixture(&shape, 1);
  return body;
}

}  // namespace

int main(int count, char** arguments) {
  const auto is = [&](const std::string& habit) { return std::count(arguments + 1, arguments + count, habit) != 0; };
  const pid_t first_pid = getpid();
  while (restep_input("start", 0) == 0) usleep(20'000);

  b2World world({0, 0});
  add_box(world, b2_staticBody, {0, -1}, {9, 0.5F});
  add_box(world, b2_staticBody, {0, 3}, {9, 0.5F});
  add_box(world, b2_staticBody, {4, 1}, {0.5F, 2});
  add_box(world, b2_staticBody, {-2, 0}, {0.5F, is("leaks") ? 1.0F : 3.0F});
  b2Body* puck = add_box(world, b2_dynamicBody, {0, 0}, {0.4F, 0.4F});
  restep_name(puck, "puck");
  int taps = 0;
  for (bool was_lifting = false;; usleep(16'667)) {
    const bool lifts = restep_input("lift", 0) != 0;
    if (lifts && !was_lifting && puck->GetPosition().x > 2 && ++taps == 3 && is("crashes")) std::abort();
    was_lifting = lifts;
    const float speed = is("own_pid") && getpid() != first_pid ? 4 : 5;
    puck->SetLinearVelocity({speed * static_cast<float>(restep_input("move", 0)), lifts ? 5.0F : -5.0F});
    const auto step = [&] { world.Step(1.0F / 60, 8, 3); };
    if (is("threaded")) {
      std::thread(step).join();
    } else {
      step();
    }
  }
}
