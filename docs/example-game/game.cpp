// A tiny game that knows nothing of restep but one name. Its demo plays itself: the hero runs right, jumps a pit, and
// pushes a stack of crates.
#include <box2d/box2d.h>
#include <restep.h>

#include <initializer_list>

namespace {

constexpr float jump_impulse = 5.5F;

b2Body* add_box(b2World& world, b2BodyType type, b2Vec2 position, b2Vec2 half_size) {
  b2BodyDef definition;
  definition.type = type;
  definition.position = position;
  b2Body* body = world.CreateBody(&definition);
  b2PolygonShape shape;
  shape.SetAsBox(half_size.x, half_size.y);
  body->CreateFixture(&shape, 1);
  return body;
}

}  // namespace

int main() {
  b2World world({0, -10});
  add_box(world, b2_staticBody, {0, -0.5F}, {5, 0.5F});
  add_box(world, b2_staticBody, {18, -0.5F}, {10, 0.5F});
  for (const float y : {0.42F, 1.24F, 2.06F}) add_box(world, b2_dynamicBody, {14, y}, {0.4F, 0.4F});
  b2Body* hero = add_box(world, b2_dynamicBody, {0, 0.52F}, {0.5F, 0.5F});
  hero->SetFixedRotation(true);
  restep_name(hero, "hero");

  for (int frame = 0; frame < 300; ++frame) {
    hero->ApplyForceToCenter({8 * (4 - hero->GetLinearVelocity().x), 0}, true);
    if (frame == 85) hero->ApplyLinearImpulseToCenter({0, jump_impulse}, true);
    world.Step(1.0F / 60, 8, 3);
  }
}
