// A game with no window, for searches. Its puck moves in a closed room. Arguments:
//   leaks     the left wall has a gap, which the puck can reach by rising
//   crashes   it aborts if `lift` is tapped three times while the puck is right of x = 2
//   threaded  it steps on a second thread
//   own_pid   its forks differ from it, since it asks whether it is the process that started
//   goes_on   right of x = 3, it goes on to a second world, 30 m lower
//   gives     a body in the top right corner goes when the puck is near
//   hides     there is a sensor in that corner
//   y_down    it has gravity, along +y
//   hurries   it never sleeps
//   listens   it reads `lift` inside its steps too
//   saves     it keeps a count of the taps in its home, which sets its speed; it also reads `lift` after each step
//   counts    it adds a byte to the file `steps` for each step
#include <box2d/box2d.h>
#include <restep.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>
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

// Returns the puck.
b2Body* build_room(b2World& world, float y, bool leaks) {
  add_box(world, b2_staticBody, {0, y - 1}, {9, 0.5F});
  add_box(world, b2_staticBody, {0, y + 3}, {9, 0.5F});
  add_box(world, b2_staticBody, {4, y + 1}, {0.5F, 2});
  add_box(world, b2_staticBody, {-2, y}, {0.5F, leaks ? 1.0F : 3.0F});
  b2Body* puck = add_box(world, b2_dynamicBody, {0, y}, {0.4F, 0.4F});
  restep_name(puck, "puck");
  return puck;
}

struct Listener : b2ContactListener {
  void PreSolve(b2Contact* /*contact*/, const b2Manifold* /*old*/) override { restep_input("lift", 0); }
};

std::string save_path() { return std::string(std::getenv("HOME")) + "/taps"; }

int saved_taps() {
  int taps = 0;
  std::ifstream(save_path()) >> taps;
  return taps;
}

void save_taps(int taps) { std::ofstream(save_path()) << taps; }

}  // namespace

int main(int count, char** arguments) {
  const auto is = [&](const std::string& habit) { return std::count(arguments + 1, arguments + count, habit) != 0; };
  const pid_t first_pid = getpid();
  while (!is("hurries") && restep_input("start", 0) == 0) usleep(20'000);

  auto world = std::make_unique<b2World>(b2Vec2(0, is("y_down") ? 10 : 0));
  b2Body* puck = build_room(*world, 0, is("leaks"));
  b2Body* coin = is("gives") || is("hides") ? add_box(*world, b2_staticBody, {3, 2}, {0.1F, 0.1F}) : nullptr;
  if (is("hides")) coin->GetFixtureList()->SetSensor(true);
  Listener listener;
  if (is("listens")) world->SetContactListener(&listener);
  std::ofstream steps;
  if (is("counts")) steps.open("steps", std::ios::app);
  int taps = 0;
  for (bool was_lifting = false;; usleep(is("hurries") ? 0 : 16'667)) {
    if (is("goes_on") && puck->GetPosition().x > 3 && puck->GetPosition().y > -10) {
      world = std::make_unique<b2World>(b2Vec2_zero);
      puck = build_room(*world, -30, false);
    }
    if (is("gives") && coin != nullptr && b2Distance(puck->GetPosition(), coin->GetPosition()) < 1) {
      world->DestroyBody(coin);
      coin = nullptr;
    }
    const bool lifts = restep_input("lift", 0) != 0;
    if (lifts && !was_lifting && puck->GetPosition().x > 2 && ++taps == 3 && is("crashes")) std::abort();
    if (lifts && !was_lifting && is("saves")) save_taps(saved_taps() + 1);
    was_lifting = lifts;
    const bool is_slow = (is("own_pid") && getpid() != first_pid) || (is("saves") && saved_taps() % 2 == 1);
    const float speed = is_slow ? 4 : 5;
    puck->SetLinearVelocity({speed * static_cast<float>(restep_input("move", 0)), lifts ? 5.0F : -5.0F});
    const auto step = [&] { world->Step(1.0F / 60, 8, 3); };
    if (is("threaded")) {
      std::thread(step).join();
    } else {
      step();
    }
    if (is("saves")) restep_input("lift", 0);
    steps << '.' << std::flush;
  }
}
