// A one-way ledge, a conveyor and a pair that never collides, each made in a callback as games make them.
#include "log.hpp"

struct Rules : b2ContactListener, b2ContactFilter {
  static bool has(const b2Contact* contact, const b2Fixture* fixture) {
    return contact->GetFixtureA() == fixture || contact->GetFixtureB() == fixture;
  }
  void PreSolve(b2Contact* contact, const b2Manifold*) override {
    if (has(contact, belt)) contact->SetTangentSpeed(3);
    if (has(contact, ledge) && has(contact, ball) && ball->GetBody()->GetPosition().y < 3.55F)
      contact->SetEnabled(false);
  }
  bool ShouldCollide(b2Fixture* a, b2Fixture* b) override {
    return !(a == ball && b == ghost) && !(a == ghost && b == ball);
  }

  b2Fixture* belt = nullptr;
  b2Fixture* ledge = nullptr;
  b2Fixture* ball = nullptr;
  b2Fixture* ghost = nullptr;
};

int main() {
  b2World world({0, -10});
  Log log(world);
  Rules rules;
  world.SetContactListener(&rules);
  world.SetContactFilter(&rules);

  add_box(log.add(b2_staticBody, {0, -0.5F}), 30, 0.5F);
  rules.ledge = add_box(log.add(b2_staticBody, {-5, 3}), 2, 0.1F);
  rules.belt = add_box(log.add(b2_staticBody, {5, 2}), 3, 0.2F);
  rules.ball = add_circle(log.add(b2_dynamicBody, {-5, 0.5F}), 0.5F);
  rules.ghost = add_box(log.add(b2_dynamicBody, {-5, 3.6F}), 0.4F, 0.4F);
  for (int i = 0; i < 4; ++i) add_box(log.add(b2_dynamicBody, {3 + 1.2F * static_cast<float>(i), 3}), 0.4F, 0.4F);

  for (int frame = 0; frame < 300; ++frame) {
    if (frame == 30) rules.ball->GetBody()->SetLinearVelocity({0, 10});
    log.step();
  }
}
