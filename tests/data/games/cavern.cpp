// A game with the habits of real ones, which knows nothing of restep. It waits in a menu, reads the clock and
// std::random_device, makes a new world for each level, stops stepping when the hero dies, and saves under $HOME.
//
//   g++ -DUSE_SDL2 cavern.cpp -lbox2d -lSDL2 -o cavern
//   g++ -DUSE_SFML cavern.cpp -lbox2d -lsfml-graphics -lsfml-window -lsfml-system -o cavern
//   g++ -DUSE_GLFW cavern.cpp -lbox2d -lglfw -lGL -o cavern
//
// Return starts it; the arrows and Space move the hero, who jumps 2 m high. Three macros change it:
// JUMP is the jump's speed. WALL is the height of the second level's left wall, which the hero can clear below 3.4 m.
// PIT is the depth of that level's pit, which has no way out beyond 2 m.
#include <box2d/box2d.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <random>
#include <string>

#include "window.hpp"

#ifndef JUMP
#define JUMP 9
#endif
#ifndef WALL
#define WALL 8
#endif
#ifndef PIT
#define PIT 1.5
#endif

constexpr float step = 1.0F / 60;

class Level {
 public:
  Level(int number, std::mt19937& dice) : exit_(number == 1 ? 22.0F : 28.0F) {
    if (number == 1) {
      rock(-3, -2, -5, 8);
      rock(-2, 10, -5, 0);
      rock(13, 24, -5, 0);
    } else {
      rock(-13, -12, -5, WALL);
      rock(-12, -8, -5, 1.5F);
      rock(-8, 8, -5, 0);
      rock(8, 11, -5, -PIT);
      rock(11, 30, -5, 0);
    }
    rock(0, 6, 6, 6.5F);
    for (unsigned crates = 2 + dice() % 3; crates > 0; --crates)
      box(b2_dynamicBody, {1 + static_cast<float>(dice() % 400) / 100, 6 + 1.2F * static_cast<float>(crates)},
          {0.5F, 0.5F}, 1);
    hero_ = box(b2_dynamicBody, {0, 0.82F}, {0.3F, 0.8F}, 60);
    hero_->SetFixedRotation(true);
    hero_->GetFixtureList()->SetFriction(0);
  }

  void advance(int direction, bool jumps) {
    const float rise = jumps && is_grounded() ? JUMP : hero_->GetLinearVelocity().y;
    hero_->SetLinearVelocity({6.0F * static_cast<float>(direction), rise});
    world_.Step(step, 8, 3);
  }
  bool is_won() const { return hero_->GetPosition().x > exit_; }
  bool is_lost() const { return hero_->GetPosition().y < -6; }

  void draw(Window& window) const {
    for (const b2Body* body = world_.GetBodyList(); body != nullptr; body = body->GetNext()) {
      const b2AABB& box = body->GetFixtureList()->GetAABB(0);
      const b2Vec2 size = 14 * (box.upperBound - box.lowerBound);
      window.draw_box(200 + int(14 * box.lowerBound.x), 240 - int(14 * box.upperBound.y), int(size.x), int(size.y));
    }
  }

 private:
  b2Body* box(b2BodyType type, b2Vec2 position, b2Vec2 half_size, float density) {
    b2BodyDef definition;
    definition.type = type;
    definition.position = position;
    b2Body* body = world_.CreateBody(&definition);
    b2PolygonShape shape;
    shape.SetAsBox(half_size.x, half_size.y);
    body->CreateFixture(&shape, density);
    return body;
  }
  void rock(float left, float right, float bottom, float top) {
    box(b2_staticBody, {(left + right) / 2, (bottom + top) / 2}, {(right - left) / 2, (top - bottom) / 2}, 0);
  }
  bool is_grounded() const {
    for (const b2ContactEdge* edge = hero_->GetContactList(); edge != nullptr; edge = edge->next) {
      if (!edge->contact->IsTouching()) continue;
      b2WorldManifold manifold;
      edge->contact->GetWorldManifold(&manifold);
      if (manifold.normal.y * (edge->contact->GetFixtureA()->GetBody() == hero_ ? -1.0F : 1.0F) > 0.7F) return true;
    }
    return false;
  }

  b2World world_{{0, -20}};
  b2Body* hero_;
  float exit_;
};

int main() {
  Window window;
  std::mt19937 dice(std::random_device{}());
  const char* home = std::getenv("HOME");
  const std::string save = std::string(home != nullptr ? home : ".") + "/.cavern";
  int number = 1;
  std::ifstream(save) >> number;

  std::unique_ptr<Level> level;  // Null in the menu.
  auto then = std::chrono::steady_clock::now();
  double owed = 0;
  while (window.poll()) {
    const auto now = std::chrono::steady_clock::now();
    owed = level ? owed + std::min(std::chrono::duration<double>(now - then).count(), 0.25) : 0;
    then = now;
    if (!level && window.is_down(Key::enter)) level = std::make_unique<Level>(number, dice);
    for (; level && owed >= step; owed -= step) {
      level->advance(window.is_down(Key::right) - window.is_down(Key::left), window.is_down(Key::space));
      if (level->is_lost()) {
        std::puts("game over");
        level.reset();
      } else if (level->is_won()) {
        std::printf("level %d won\n", number);
        number = 3 - number;
        std::ofstream(save) << 2;
        level.reset();
        if (number == 2) level = std::make_unique<Level>(number, dice);
      }
    }
    if (level) level->draw(window);
    window.present();
  }
}
