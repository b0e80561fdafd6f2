// Box2D 2.4's functions that the tap stands in front of.
//
// With RESTEP_TAP_PRELOAD the dynamic linker puts them before a shared Box2D. Otherwise they are compiled into the
// program, and the linker's --wrap sends the program's calls to them; see restep::tap.
#pragma once

#include <dlfcn.h>

#include <map>
#include <memory>
#include <mutex>

#include "watcher.hpp"

extern B2_API bool g_blockSolve;  // NOLINT(readability-identifier-naming): Box2D's, which no header declares.

namespace restep_tap {
namespace {

// The program's worlds. Each is watched until one of them has been chosen by stepping.
class Worlds {
 public:
  // It is never destroyed, since the program's static worlds may outlive any static of ours.
  static Worlds& instance() {
    static auto* const worlds = new Worlds;
    return *worlds;
  }

  void add(b2World* world) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const int number = count_++;
    const ChannelSettings& settings = Link::instance().settings;
    if (settings.socket >= 0 && !has_chosen_ && (settings.world < 0 || settings.world == number))
      watchers_[world] = std::make_shared<WorldWatcher>(*world);
  }

  void remove(const b2World* world) {
    const std::lock_guard<std::mutex> lock(mutex_);
    watchers_.erase(world);
  }

  // Null for a world that isn't watched.
  std::shared_ptr<WorldWatcher> find(const b2World* world, bool steps = false) {
    if (Link::instance().settings.socket < 0) return nullptr;
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto found = watchers_.find(world);
    std::shared_ptr<WorldWatcher> watcher = found != watchers_.end() ? found->second : nullptr;
    if (!watcher || !steps || std::exchange(has_chosen_, true)) return watcher;
    watchers_.clear();
    if (!Link::instance().claim()) return nullptr;
    return watchers_[world] = watcher;
  }

 private:
  std::mutex mutex_;
  std::map<const b2World*, std::shared_ptr<WorldWatcher>> watchers_;
  int count_ = 0;
  bool has_chosen_ = false;
};

// Box2D refuses these calls in mid-step, so they aren't watched there.
std::shared_ptr<WorldWatcher> watcher_of(const b2World* world) {
  std::shared_ptr<WorldWatcher> watcher = Worlds::instance().find(world);
  return watcher && !world->IsLocked() ? watcher : nullptr;
}

#ifdef RESTEP_TAP_PRELOAD
// A game that is loaded as a plug-in keeps its Box2D out of the usual search.
void* box2d_symbol(const char* name) {
  if (void* next = dlsym(RTLD_NEXT, name)) return next;
  void* library = dlopen("libbox2d.so.2", RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

// Box2D 2.3 has the same function names, and other layouts.
bool is_box2d_2_4() {
  const auto* version = static_cast<const b2Version*>(box2d_symbol("b2_version"));
  return version != nullptr && version->major == 2 && version->minor == 4;
}

bool uses_block_solver() {
  // A program that names it has the copy that counts.
  static const auto* const flag = static_cast<const bool*>(dlsym(RTLD_DEFAULT, "g_blockSolve"));
  return flag == nullptr || *flag;
}

// The library must load into programs that have no Box2D.
asm(".weak _ZTV15b2ContactFilter\n.weak _ZTI15b2ContactFilter");
#define RESTEP_HOOK(Result, symbol, ...) extern "C" __attribute__((visibility("default"))) Result symbol(__VA_ARGS__)
#define RESTEP_REAL(symbol) static const auto real = reinterpret_cast<decltype(&(symbol))>(box2d_symbol(#symbol))
#else
bool is_box2d_2_4() { return true; }
bool uses_block_solver() { return g_blockSolve; }

#define RESTEP_HOOK(Result, symbol, ...)          \
  extern "C" Result __real_##symbol(__VA_ARGS__); \
  extern "C" __attribute__((used)) Result __wrap_##symbol(__VA_ARGS__)
#define RESTEP_REAL(symbol) static const auto real = &__real_##symbol
#endif

template <class Call>
void change_body(b2Body* body, BodyChange::Cause cause, const Call& call) {
  const auto watcher = watcher_of(body->GetWorld());
  watcher ? watcher->change_body(body, cause, call) : call();
}

template <class Call>
b2Fixture* add_fixture(b2Body* body, const Call& call) {
  const auto watcher = watcher_of(body->GetWorld());
  return watcher ? watcher->add_fixture(body, call) : call();
}

void note_refilter(b2Fixture* fixture) {
  if (fixture->GetBody() == nullptr) return;
  if (const auto watcher = Worlds::instance().find(fixture->GetBody()->GetWorld())) watcher->refilter(fixture);
}

}  // namespace

// Each is a method of Box2D's, by its mangled name, with `this` as its first parameter. The CMake package reads the
// names from these lines.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,misc-definitions-in-headers)

RESTEP_HOOK(void, _ZN7b2WorldC1ERK6b2Vec2, b2World* world, const b2Vec2& gravity) {
  RESTEP_REAL(_ZN7b2WorldC1ERK6b2Vec2);
  real(world, gravity);
  if (is_box2d_2_4()) Worlds::instance().add(world);
}

// The constructor for a class that derives from b2World.
RESTEP_HOOK(void, _ZN7b2WorldC2ERK6b2Vec2, b2World* world, const b2Vec2& gravity) {
  RESTEP_REAL(_ZN7b2WorldC2ERK6b2Vec2);
  real(world, gravity);
  if (is_box2d_2_4()) Worlds::instance().add(world);
}

RESTEP_HOOK(void, _ZN7b2WorldD1Ev, b2World* world) {
  RESTEP_REAL(_ZN7b2WorldD1Ev);
  Worlds::instance().remove(world);
  real(world);
}

RESTEP_HOOK(void, _ZN7b2WorldD2Ev, b2World* world) {
  RESTEP_REAL(_ZN7b2WorldD2Ev);
  Worlds::instance().remove(world);
  real(world);
}

RESTEP_HOOK(void, _ZN7b2World4StepEfii, b2World* world, float time, int32 velocity_passes, int32 position_passes) {
  RESTEP_REAL(_ZN7b2World4StepEfii);
  const auto call = [&] { real(world, time, velocity_passes, position_passes); };
  const auto watcher = Worlds::instance().find(world, true);
  before_step(watcher != nullptr);
  static const auto harness = reinterpret_cast<void (*)(int, float)>(dlsym(RTLD_DEFAULT, "restep_harness_step"));
  if (harness != nullptr && watcher) harness(1, time);
  if (!watcher) {
    call();
  } else if (!watcher->step({time, velocity_passes, position_passes, 0, 0, 0, uses_block_solver()}, call)) {
    Worlds::instance().remove(world);
  }
  if (harness != nullptr && watcher) harness(0, time);
  after_step(watcher != nullptr);
}

RESTEP_HOOK(b2Body*, _ZN7b2World10CreateBodyEPK9b2BodyDef, b2World* world, const b2BodyDef* definition) {
  RESTEP_REAL(_ZN7b2World10CreateBodyEPK9b2BodyDef);
  b2Body* body = real(world, definition);
  if (const auto watcher = watcher_of(world)) watcher->add_body(body);
  return body;
}

RESTEP_HOOK(void, _ZN7b2World11DestroyBodyEP6b2Body, b2World* world, b2Body* body) {
  RESTEP_REAL(_ZN7b2World11DestroyBodyEP6b2Body);
  const auto watcher = watcher_of(world);
  watcher ? watcher->destroy_body(body, [&] { real(world, body); }) : real(world, body);
}

RESTEP_HOOK(b2Joint*, _ZN7b2World11CreateJointEPK10b2JointDef, b2World* world, const b2JointDef* definition) {
  RESTEP_REAL(_ZN7b2World11CreateJointEPK10b2JointDef);
  b2Joint* joint = real(world, definition);
  if (const auto watcher = watcher_of(world)) watcher->add_joint(joint, *definition);
  return joint;
}

RESTEP_HOOK(void, _ZN7b2World12DestroyJointEP7b2Joint, b2World* world, b2Joint* joint) {
  RESTEP_REAL(_ZN7b2World12DestroyJointEP7b2Joint);
  const auto watcher = watcher_of(world);
  watcher ? watcher->destroy_joint(joint, [&] { real(world, joint); }) : real(world, joint);
}

RESTEP_HOOK(b2Fixture*, _ZN6b2Body13CreateFixtureEPK12b2FixtureDef, b2Body* body, const b2FixtureDef* definition) {
  RESTEP_REAL(_ZN6b2Body13CreateFixtureEPK12b2FixtureDef);
  return add_fixture(body, [&] { return real(body, definition); });
}

RESTEP_HOOK(b2Fixture*, _ZN6b2Body13CreateFixtureEPK7b2Shapef, b2Body* body, const b2Shape* shape, float density) {
  RESTEP_REAL(_ZN6b2Body13CreateFixtureEPK7b2Shapef);
  return add_fixture(body, [&] { return real(body, shape, density); });
}

RESTEP_HOOK(void, _ZN6b2Body14DestroyFixtureEP9b2Fixture, b2Body* body, b2Fixture* fixture) {
  RESTEP_REAL(_ZN6b2Body14DestroyFixtureEP9b2Fixture);
  const auto watcher = watcher_of(body->GetWorld());
  watcher ? watcher->destroy_fixture(body, fixture, [&] { real(body, fixture); }) : real(body, fixture);
}

RESTEP_HOOK(void, _ZN6b2Body12SetTransformERK6b2Vec2f, b2Body* body, const b2Vec2& position, float angle) {
  RESTEP_REAL(_ZN6b2Body12SetTransformERK6b2Vec2f);
  real(body, position, angle);
  if (const auto watcher = watcher_of(body->GetWorld())) watcher->teleport(body);
}

RESTEP_HOOK(void, _ZN6b2Body7SetTypeE10b2BodyType, b2Body* body, b2BodyType type) {
  RESTEP_REAL(_ZN6b2Body7SetTypeE10b2BodyType);
  change_body(body, BodyChange::retyped, [&] { real(body, type); });
}

RESTEP_HOOK(void, _ZN6b2Body10SetEnabledEb, b2Body* body, bool enabled) {
  RESTEP_REAL(_ZN6b2Body10SetEnabledEb);
  change_body(body, BodyChange::switched, [&] { real(body, enabled); });
}

RESTEP_HOOK(void, _ZN6b2Body16SetFixedRotationEb, b2Body* body, bool fixed) {
  RESTEP_REAL(_ZN6b2Body16SetFixedRotationEb);
  change_body(body, BodyChange::fixed, [&] { real(body, fixed); });
}

RESTEP_HOOK(void, _ZN9b2Fixture13SetFilterDataERK8b2Filter, b2Fixture* fixture, const b2Filter& filter) {
  RESTEP_REAL(_ZN9b2Fixture13SetFilterDataERK8b2Filter);
  real(fixture, filter);
  note_refilter(fixture);
}

RESTEP_HOOK(void, _ZN9b2Fixture8RefilterEv, b2Fixture* fixture) {
  RESTEP_REAL(_ZN9b2Fixture8RefilterEv);
  real(fixture);
  note_refilter(fixture);
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,misc-definitions-in-headers)

extern "C" __attribute__((visibility("default"))) void restep_tap_name(const b2Body* body, const char* name) {
  if (body == nullptr || name == nullptr) return;
  if (const auto watcher = Worlds::instance().find(body->GetWorld())) watcher->name_body(body, name);
}

}  // namespace restep_tap
