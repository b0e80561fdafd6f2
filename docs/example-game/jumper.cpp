// A small game that knows nothing of restep. Return leaves its menu, the arrows run, Space jumps and Escape quits.
// The hero must clear a pit, and push through a heap of crates, which is different in each game.
#include <SDL2/SDL.h>
#include <box2d/box2d.h>

#include <memory>
#include <random>

namespace {

constexpr float time_step = 1.0F / 60;
constexpr float jump_impulse = 6.0F;

class Level {
 public:
  Level() {
    add_box(b2_staticBody, {0, -0.5F}, {5, 0.5F});
    add_box(b2_staticBody, {23, -0.5F}, {15, 0.5F});
    std::mt19937 dice(std::random_device{}());
    for (float y = 0.42F; y < 3; y += 0.82F)
      add_box(b2_dynamicBody, {14 + static_cast<float>(dice() % 30) / 100, y}, {0.4F, 0.4F});
    hero_ = add_box(b2_dynamicBody, {0, 0.52F}, {0.5F, 0.5F});
    hero_->SetFixedRotation(true);
  }

  void step(const Uint8* keys) {
    const b2Vec2 velocity = hero_->GetLinearVelocity();
    const float wanted = 5.0F * static_cast<float>(keys[SDL_SCANCODE_RIGHT] - keys[SDL_SCANCODE_LEFT]);
    hero_->ApplyForceToCenter({8 * (wanted - velocity.x), 0}, true);
    if (keys[SDL_SCANCODE_SPACE] != 0 && b2Abs(velocity.y) < 0.001F)
      hero_->ApplyLinearImpulseToCenter({0, jump_impulse}, true);
    world_.Step(time_step, 8, 3);
  }

  bool is_lost() const { return hero_->GetPosition().y < -5; }

  void draw(SDL_Renderer* renderer) const {
    for (const b2Body* body = world_.GetBodyList(); body != nullptr; body = body->GetNext()) {
      const b2AABB& box = body->GetFixtureList()->GetAABB(0);
      const b2Vec2 size = 24 * (box.upperBound - box.lowerBound);
      const SDL_FRect outline{60 + 24 * box.lowerBound.x, 240 - 24 * box.upperBound.y, size.x, size.y};
      SDL_RenderDrawRectF(renderer, &outline);
    }
  }

 private:
  b2Body* add_box(b2BodyType type, b2Vec2 position, b2Vec2 half_size) {
    b2BodyDef definition;
    definition.type = type;
    definition.position = position;
    b2Body* body = world_.CreateBody(&definition);
    b2PolygonShape shape;
    shape.SetAsBox(half_size.x, half_size.y);
    body->CreateFixture(&shape, 1);
    return body;
  }

  b2World world_{{0, -10}};
  b2Body* hero_;
};

}  // namespace

int main() {
  SDL_Init(SDL_INIT_VIDEO);
  SDL_Window* window = SDL_CreateWindow("Jumper: press Return", 0, 0, 800, 360, 0);
  SDL_Renderer* renderer = SDL_CreateRenderer(window, -1, SDL_RENDERER_PRESENTVSYNC);
  if (renderer == nullptr) return 1;
  const Uint8* keys = SDL_GetKeyboardState(nullptr);
  std::unique_ptr<Level> level;  // Null in the menu.
  float owed = 0;                // Seconds that haven't been simulated yet.
  for (Uint32 then = SDL_GetTicks(); keys[SDL_SCANCODE_ESCAPE] == 0;) {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
      if (event.type == SDL_QUIT) return 0;
    }
    const Uint32 now = SDL_GetTicks();
    owed = level ? owed + static_cast<float>(now - then) / 1000 : 0;
    then = now;
    if (!level && keys[SDL_SCANCODE_RETURN] != 0) level = std::make_unique<Level>();
    for (; level && owed >= time_step; owed -= time_step) {
      level->step(keys);
      if (level->is_lost()) level.reset();
    }
    SDL_SetRenderDrawColor(renderer, 0, 0, 0, 255);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawColor(renderer, 255, 255, 255, 255);
    if (level) level->draw(renderer);
    SDL_RenderPresent(renderer);
  }
}
