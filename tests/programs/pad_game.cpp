// A game with no window, which uses all of restep.h. Its argument gives it a habit:
//   forgets_spin   its save leaves out the wheel's spin
//   saves          its hero starts further right each time, as a file in its folder says
//   crashes        it aborts at its 30th step
//   forks          it plays in a child process
//   scores_double  only its probe differs
#include <box2d/box2d.h>
#include <restep.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <random>
#include <string>
#include <thread>

namespace {

struct Save {
  b2Vec2 position{0, 0};
  b2Vec2 velocity{0, 0};
  float angle = 0;
  float spin = 0;
};

class Level {
 public:
  explicit Level(const Save& save) : hero(add("hero", save.position)), wheel(add("wheel", {0, 50})) {
    hero->SetLinearVelocity(save.velocity);
    wheel->SetTransform({0, 50}, save.angle);
    wheel->SetAngularVelocity(save.spin);
  }
  Save save() const {
    return {hero->GetPosition(), hero->GetLinearVelocity(), wheel->GetAngle(), wheel->GetAngularVelocity()};
  }

  b2World world{{0, 0}};
  b2Body* hero;
  b2Body* wheel;

 private:
  b2Body* add(const char* name, b2Vec2 position) {
    b2BodyDef definition;
    definition.type = b2_dynamicBody;
    definition.position = position;
    b2Body* body = world.CreateBody(&definition);
    b2CircleShape shape;
    shape.m_radius = 0.5F;
    body->CreateFixture(&shape, 1);
    restep_name(body, name);
    return body;
  }
};

}  // namespace

int main(int count, char** arguments) {
  const std::string habit = count > 1 ? arguments[1] : "";
  const auto wait = [] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  // Its menu, which a live player leaves after a while.
  for (int waits = 0; restep_input("start", waits > 5 ? 1 : 0) == 0; ++waits) wait();

  if (habit == "forks" && fork() != 0) return ::wait(nullptr) < 0 ? 1 : 0;
  Save first{.spin = 1 + static_cast<float>(std::random_device{}() % 1000) / 1000};
  if (habit == "saves") {
    std::ifstream("progress.txt") >> first.position.x;
    std::ofstream("progress.txt") << first.position.x + 1;
  }
  auto level = std::make_unique<Level>(first);
  for (int step = 1; step <= 100; ++step) {
    if (restep_reload_due() != 0) {
      Save save = level->save();
      if (habit == "forgets_spin") save.spin = 0;
      level.reset();
      level = std::make_unique<Level>(save);
    }
    if (habit == "crashes" && step == 30) std::abort();
    level->hero->ApplyForceToCenter({static_cast<float>(restep_input("push", step % 7 / 7.0)), 0}, true);
    level->world.Step(1.0F / 60, 8, 3);
    restep_probe("score", habit == "scores_double" ? 2 * step : step);
    wait();
  }
}
