// Gives a body of your game a name in restep's recordings. Without restep, it does nothing.
//
//   b2Body* hero = world.CreateBody(&definition);
//   restep_name(hero, "hero");
#pragma once

#include <dlfcn.h>

class b2Body;

extern "C" __attribute__((weak)) void restep_tap_name(const b2Body* body, const char* name);

// Call it before the next b2World::Step. The text is copied.
inline void restep_name(const b2Body* body, const char* name) {
  using Function = void (*)(const b2Body*, const char*);
  // A program that isn't position-independent has its weak symbols settled when it is linked.
  static const Function function = &restep_tap_name != nullptr
                                       ? &restep_tap_name
                                       : reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, "restep_tap_name"));
  if (function != nullptr) function(body, name);
}
