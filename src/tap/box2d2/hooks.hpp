// Box2D 2.4's functions that the tap stands in front of.
#pragma once

#include <dlfcn.h>

#include <memory>

#include "../hook.hpp"
#include "../worlds.hpp"
#include "watcher.hpp"
#ifdef RESTEP_TAP_PRELOAD
#include "layout.hpp"
#endif

extern B2_API bool g_blockSolve;  // NOLINT(readability-identifier-naming): Box2D's, which no header declares.

namespace restep_tap {
namespace {

Worlds<b2World, WorldWatcher>& worlds() { return Worlds<b2World, WorldWatcher>::instance(); }

// Box2D refuses these calls in mid-step, so they aren't watched there.
std::shared_ptr<WorldWatcher> watcher_of(const b2World* world) {
  std::shared_ptr<WorldWatcher> watcher = worlds().find(world);
  return watcher && !world->IsLocked() ? watcher : nullptr;
}

std::shared_ptr<WorldWatcher> watcher_of(const b2Body* body) {
  return worlds().is_watching() ? watcher_of(body->GetWorld()) : nullptr;
}

#ifdef RESTEP_TAP_PRELOAD
void add_world(b2World* world, const void* constructor) {
  if (!Link::instance().is_open()) return;
  static std::atomic<const void*> proven{nullptr};
  Notice obstacle{};
  const bool can_read = constructor == proven || can_read_library(constructor, obstacle);
  if (can_read) proven = constructor;
  worlds().add(world, can_read ? nullptr : &obstacle, *world);
}

bool uses_block_solver() {
  // A program that names it has the copy that counts.
  static const auto* const flag = find_preloaded<const bool>("g_blockSolve");
  return flag == nullptr || *flag;
}

// The library must load into programs that have no Box2D.
asm(".weak _ZTV15b2ContactFilter\n.weak _ZTI15b2ContactFilter");
#else
// With a shared Box2D, the preloaded tap also sees the calls of the program's other libraries. So it comes first.
void add_world(b2World* world, const void* /*constructor*/) {
  if (!Link::instance().is_open()) return;
  static const auto is_watched = find_preloaded<bool(const b2World*)>("restep_preloaded_tap_watches");
  if (is_watched == nullptr || !is_watched(world)) worlds().add(world, nullptr, *world);
}

bool uses_block_solver() { return g_blockSolve; }
#endif

template <class Call>
void change_body(b2Body* body, BodyChange::Cause cause, const Call& call) {
  const auto watcher = watcher_of(body);
  if (!watcher) return call();
  watcher->change_body(body, cause, call);
}

template <class Call>
b2Fixture* add_fixture(b2Body* body, const Call& call) {
  const auto watcher = watcher_of(body);
  return watcher ? watcher->add_fixture(body, call) : call();
}

void note_refilter(b2Fixture* fixture) {
  if (!worlds().is_watching() || fixture->GetBody() == nullptr) return;
  if (const auto watcher = worlds().find(fixture->GetBody()->GetWorld())) watcher->refilter(fixture);
}

}  // namespace

// Each is a method of Box2D's, by its mangled name, with `this` as its first parameter.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,misc-definitions-in-headers)

RESTEP_HOOK(void, _ZN7b2WorldC1ERK6b2Vec2, b2World* world, const b2Vec2& gravity) {
  RESTEP_REAL(_ZN7b2WorldC1ERK6b2Vec2);
  real(world, gravity);
  add_world(world, reinterpret_cast<const void*>(real));
}

// The constructor for a class that derives from b2World.
RESTEP_HOOK(void, _ZN7b2WorldC2ERK6b2Vec2, b2World* world, const b2Vec2& gravity) {
  RESTEP_REAL(_ZN7b2WorldC2ERK6b2Vec2);
  real(world, gravity);
  add_world(world, reinterpret_cast<const void*>(real));
}

RESTEP_HOOK(void, _ZN7b2WorldD1Ev, b2World* world) {
  RESTEP_REAL(_ZN7b2WorldD1Ev);
  worlds().remove(world);
  real(world);
}

RESTEP_HOOK(void, _ZN7b2WorldD2Ev, b2World* world) {
  RESTEP_REAL(_ZN7b2WorldD2Ev);
  worlds().remove(world);
  real(world);
}

RESTEP_HOOK(void, _ZN7b2World4StepEfii, b2World* world, float time, int32 velocity_passes, int32 position_passes) {
  RESTEP_REAL(_ZN7b2World4StepEfii);
  const auto call = [&] { real(world, time, velocity_passes, position_passes); };
  const auto watcher = worlds().begin_step(world);
  if (!watcher) return call();
  watcher->step({time, velocity_passes, position_passes, 0, 0, 0, uses_block_solver()}, call);
  worlds().end_step();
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
  if (!watcher) return real(world, body);
  watcher->destroy_body(body, [&] { real(world, body); });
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
  if (!watcher) return real(world, joint);
  watcher->destroy_joint(joint, [&] { real(world, joint); });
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
  const auto watcher = watcher_of(body);
  if (!watcher) return real(body, fixture);
  watcher->destroy_fixture(body, fixture, [&] { real(body, fixture); });
}

RESTEP_HOOK(void, _ZN6b2Body12SetTransformERK6b2Vec2f, b2Body* body, const b2Vec2& position, float angle) {
  RESTEP_REAL(_ZN6b2Body12SetTransformERK6b2Vec2f);
  real(body, position, angle);
  if (const auto watcher = watcher_of(body)) watcher->teleport(body);
}

RESTEP_HOOK(void, _ZN6b2Body7SetTypeE10b2BodyType, b2Body* body, b2BodyType type) {
  RESTEP_REAL(_ZN6b2Body7SetTypeE10b2BodyType);
  change_body(body, BodyChange::set_type, [&] { real(body, type); });
}

RESTEP_HOOK(void, _ZN6b2Body10SetEnabledEb, b2Body* body, bool enabled) {
  RESTEP_REAL(_ZN6b2Body10SetEnabledEb);
  change_body(body, BodyChange::set_enabled, [&] { real(body, enabled); });
}

RESTEP_HOOK(void, _ZN6b2Body16SetFixedRotationEb, b2Body* body, bool fixed) {
  RESTEP_REAL(_ZN6b2Body16SetFixedRotationEb);
  change_body(body, BodyChange::set_fixed_rotation, [&] { real(body, fixed); });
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

#ifdef RESTEP_TAP_PRELOAD
extern "C" __attribute__((visibility("default"))) bool restep_preloaded_tap_watches(const b2World* world) {
  return worlds().find(world) != nullptr;
}
#endif

extern "C" __attribute__((visibility("default"))) void restep_tap_name(const void* object, const char* name) {
  const auto* body = static_cast<const b2Body*>(object);
  if (body == nullptr || name == nullptr) return;
#ifndef RESTEP_TAP_PRELOAD
  static const auto preloaded = reinterpret_cast<decltype(&restep_tap_name)>(dlsym(RTLD_NEXT, "restep_tap_name"));
  if (preloaded != nullptr) preloaded(body, name);
#endif
  if (!worlds().is_watching()) return;
  if (const auto watcher = worlds().find(body->GetWorld())) watcher->name_body(body, name);
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,misc-definitions-in-headers)

}  // namespace restep_tap
