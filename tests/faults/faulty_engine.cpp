// Preloaded into restep, this makes Box2D misbehave as RESTEP_FAULT says, so that tests see each check fail with no
// hook in the product.
#include <box2d/box2d.h>
#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <new>
#include <string_view>

namespace {

std::map<const b2World*, int> steps_taken;

template <class Function>
Function* original(const char* symbol) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, symbol));
}

// As if a snapshot had left the contacts' impulses out. A world that starts at frame 0 has none yet.
void forget_impulses(b2World& world) {
  for (b2Contact* contact = world.GetContactList(); contact != nullptr; contact = contact->GetNext()) {
    for (b2ManifoldPoint& point : contact->GetManifold()->points) point.normalImpulse = point.tangentImpulse = 0;
  }
}

void misbehave(b2World& world, std::string_view fault) {
  if (fault == "noise")
    world.GetBodyList()->ApplyLinearImpulseToCenter({1e-4F * static_cast<float>(getpid() % 1000), 0}, true);
  if (fault == "drift") world.GetBodyList()->ApplyLinearImpulseToCenter({1e-3F, 0}, true);
  // Only a second run has this variable.
  if (fault.starts_with("second_") && std::getenv("MALLOC_PERTURB_") != nullptr)
    fault.remove_prefix(fault.find('_') + 1);
  if (fault == "address") {
    // As if a result depended on where the program was loaded.
    const auto page = reinterpret_cast<std::uintptr_t>(&steps_taken) >> 12U;
    world.GetBodyList()->ApplyLinearImpulseToCenter({1e-6F * static_cast<float>(page % 1'000'003), 0}, true);
  }
  if (fault == "crash") std::raise(SIGABRT);
  if (fault == "hang") pause();
  if (fault == "memory") throw std::bad_alloc();
  if (fault == "assert") b2PolygonShape().Set(nullptr, 0);
}

}  // namespace

extern "C" void construct_world(b2World* world, const b2Vec2& gravity) asm("_ZN7b2WorldC1ERK6b2Vec2");
extern "C" void construct_world(b2World* world, const b2Vec2& gravity) {
  original<void(b2World*, const b2Vec2&)>("_ZN7b2WorldC1ERK6b2Vec2")(world, gravity);
  steps_taken[world] = 0;
}

b2Joint* b2Joint::Create(const b2JointDef* def, b2BlockAllocator* allocator) {
  // As in Box2D 2.4.2, whose motor joint has another number.
  const char* fault = std::getenv("RESTEP_FAULT");
  if (fault != nullptr && std::string_view(fault) == "renumbered" && def->type == e_motorJoint) return nullptr;
  return original<b2Joint*(const b2JointDef*, b2BlockAllocator*)>(
      "_ZN7b2Joint6CreateEPK10b2JointDefP16b2BlockAllocator")(def, allocator);
}

void b2World::Step(float timeStep, int32 velocityIterations, int32 positionIterations) {
  const char* fault = std::getenv("RESTEP_FAULT");
  const int step = ++steps_taken[this];
  if (fault != nullptr && std::string_view(fault) == "forget" && step == 1) forget_impulses(*this);
  if (fault != nullptr && std::string_view(fault) == "sleepy") {
    // As if b2_timeToSleep were shorter.
    for (b2Body* body = GetBodyList(); body != nullptr; body = body->GetNext())
      body->m_sleepTime += body->m_sleepTime > 0 || timeStep > 0.1F ? timeStep : 0;
  }
  if (fault != nullptr && std::string_view(fault) == "unrestorable" && step == 1 && GetContactCount() > 0 &&
      GetContactList()->IsTouching())
    misbehave(*this, "assert");
  // Only in a world that was restored, whose body is under way at its first step.
  static std::map<const b2World*, bool> was_restored;
  if (step == 1) was_restored[this] = GetBodyList() != nullptr && GetBodyList()->GetPosition().x > 0;
  if (fault != nullptr && std::string_view(fault) == "late" && step == 20 && was_restored[this])
    misbehave(*this, "drift");
  // Past the end of the fingerprints' worlds, and of a short scene beside the faulty one.
  if (fault != nullptr && step == 20) misbehave(*this, fault);
  original<void(b2World*, float, int32, int32)>("_ZN7b2World4StepEfii")(this, timeStep, velocityIterations,
                                                                        positionIterations);
}
