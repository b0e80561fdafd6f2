// A hero on a floor, in a program with the habit of real games that its first argument names. The second is a number.
#include <box2d/box2d.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <functional>
#include <set>
#include <string>

#include "../../src/tap/include/restep.h"

namespace {

std::string habit;
float number = 0;

b2Body* add_box(b2World& world, b2BodyType type, b2Vec2 place, const char* name, float half_width = 0.5F) {
  b2BodyDef definition;
  definition.type = type;
  definition.position = place;
  b2Body* body = world.CreateBody(&definition);
  b2PolygonShape box;
  box.SetAsBox(half_width, 0.5F);
  body->CreateFixture(&box, 1);
  if (habit != "unnamed") restep_name(body, name);
  return body;
}

struct Listener : b2ContactListener {
  void BeginContact(b2Contact* /*contact*/) override { on_begin(); }
  void EndContact(b2Contact* /*contact*/) override { on_end(); }
  void PreSolve(b2Contact* /*contact*/, const b2Manifold* /*old*/) override { on_pre_solve(); }
  void PostSolve(b2Contact* /*contact*/, const b2ContactImpulse* /*impulse*/) override { on_post_solve(); }

  std::function<void()> on_begin = [] {};
  std::function<void()> on_end = [] {};
  std::function<void()> on_pre_solve = [] {};
  std::function<void()> on_post_solve = [] {};
};

// Makes bodies in the order of the addresses of objects of `number` bytes.
void add_by_address(b2World& world) {
  std::set<float*> objects;
  for (int i = 0; i < 3; ++i) {
    auto* object = new float[static_cast<std::size_t>(number) / sizeof(float)];
    *object = static_cast<float>(20 + 2 * i);
    objects.insert(object);
  }
  for (const float* object : objects) add_box(world, b2_dynamicBody, {*object, 0}, "crate");
  for (const float* object : objects) delete[] object;
}

void play_level(float floor_height) {
  b2World world({0, -10});
  Listener listener;
  world.SetContactListener(&listener);
  b2Body* floor = add_box(world, b2_staticBody, {0, floor_height}, "floor", 3);
  add_box(world, b2_staticBody, {5, 0}, "lava");
  b2Body* hero = add_box(world, b2_dynamicBody, {0, 1.01F}, "hero");
  b2Body* bird = add_box(world, b2_dynamicBody, {-9, habit == "respawn" ? 50 + number : 50}, "bird", 0.25F);
  b2Body* old_hero = nullptr;
  b2DistanceJoint* rope = nullptr;

  if (habit == "by_address") add_by_address(world);
  if (habit == "uninitialised") {
    auto* mood = new unsigned char[24];
    hero->SetLinearVelocity({static_cast<float>(mood[20]) / 100, 0});
    delete[] mood;
  }
  if (habit == "callback_settings") {
    listener.on_begin = [&] { hero->SetLinearDamping(3), bird->SetGravityScale(0.3F); };
    listener.on_end = [&] { hero->SetLinearDamping(0), bird->SetGravityScale(2); };
  }
  if (habit == "third_body") listener.on_pre_solve = [&] { bird->SetLinearVelocity({hero->GetPosition().x, 1}); };
  if (habit == "after_solving") listener.on_post_solve = [&] { bird->SetLinearVelocity({1, 1}); };
  if (habit == "rope") {
    b2DistanceJointDef definition;
    definition.Initialize(floor, bird, {-8, 51}, {-9.1F, 50});
    definition.minLength = 0;
    rope = static_cast<b2DistanceJoint*>(world.CreateJoint(&definition));
  }
  if (habit != "after_solving") world.SetContinuousPhysics(false);

  for (int frame = 0; frame < 60; ++frame) {
    const auto is_now = [&](const char* name) { return frame == 20 && habit == name; };
    if (is_now("crash")) std::raise(SIGSEGV);
    if (is_now("close_files")) closefrom(3);
    if (is_now("_exit")) _exit(0);
    if (is_now("quick_exit")) std::quick_exit(0);
    if (is_now("respawn") || is_now("unnamed")) world.DestroyBody(hero);
    if (is_now("respawn") || is_now("unnamed") || is_now("overlap")) {
      old_hero = hero;
      hero = add_box(world, b2_dynamicBody, {5, 1.2F}, "hero");
    }
    if (habit == "overlap" && frame == 22) world.DestroyBody(old_hero);
    if (frame == 30 && (habit == "callback_settings" || habit == "jump") && number != 0)
      hero->ApplyLinearImpulseToCenter({0, number}, true);
    if (habit == "jump") hero->ApplyForceToCenter({1, 0}, true);
    if (habit == "third_body") bird->SetLinearVelocity({0, static_cast<float>(frame)});
    if (rope != nullptr) rope->SetMaxLength(1.4F);
    world.Step(habit == "time_step" && frame % 2 == 0 ? number : 0.02F, 8, 3);
  }
}

}  // namespace

int main(int count, char** arguments) {
  habit = arguments[1];
  number = count > 2 ? std::stof(arguments[2]) : 0;
  play_level(0);
  if (habit == "two_levels") play_level(number);
}
