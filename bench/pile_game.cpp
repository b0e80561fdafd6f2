// A program to record: `pile_game BODIES FRAMES` drops a pile of boxes in a bin, and pushes one at every frame.
#include <box2d/box2d.h>

#include <cmath>
#include <cstdlib>

int main(int /*count*/, char** arguments) {
  b2World world({0, -10});
  b2BodyDef definition;
  const b2Vec2 corners[] = {{-16, 0}, {-16, 90}, {16, 90}, {16, 0}};  // NOLINT(modernize-avoid-c-arrays)
  b2ChainShape bin;
  bin.CreateLoop(corners, 4);
  world.CreateBody(&definition)->CreateFixture(&bin, 0);
  b2PolygonShape box;
  box.SetAsBox(0.5F, 0.5F);
  definition.type = b2_dynamicBody;
  for (long i = 0; i < std::atol(arguments[1]); ++i) {
    const std::ldiv_t place = std::ldiv(i, 25);
    definition.position = {1.2F * static_cast<float>(place.rem) - 14.5F + 0.3F * static_cast<float>(place.quot % 3),
                           1 + 1.2F * static_cast<float>(place.quot)};
    world.CreateBody(&definition)->CreateFixture(&box, 1);
  }
  for (long frame = 0; frame < std::atol(arguments[2]); ++frame) {
    const float time = static_cast<float>(frame) / 60;
    world.GetBodyList()->ApplyForceToCenter({20 * std::sin(time), 8 * std::cos(3 * time)}, true);
    world.Step(1.0F / 60, 8, 3);
  }
}
