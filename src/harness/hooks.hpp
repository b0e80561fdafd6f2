// How the harness stands in front of a library's function.
#pragma once

#include <dlfcn.h>

// Defines what the game gets when it calls `name`. The C++ name differs, so that no header's declaration is in the way.
#define HOOK(Result, name, ...)                                                                 \
  extern "C" __attribute__((visibility("default"))) Result hook_##name(__VA_ARGS__) asm(#name); \
  Result hook_##name(__VA_ARGS__)

// The function `name` of `library`, which has the given type.
#define LIBRARY_FUNCTION(library, name, ...)                                               \
  ([] {                                                                                    \
    using Function = __VA_ARGS__;                                                          \
    static auto* const found = reinterpret_cast<Function*>(find_function(library, #name)); \
    return found;                                                                          \
  }())

// The function that a hook stands in front of.
#define REAL_IN(library, name) LIBRARY_FUNCTION(library, name, decltype(hook_##name))
#define REAL(name) REAL_IN("libc.so.6", name)

// For tables of hooks, whose rows give a list of parameters in brackets.
#define UNPACK(...) __VA_ARGS__

namespace restep_harness {

// The C library's own, which plain `dlsym` isn't: see lookup.cpp.
inline auto real_dlsym() {
  using Function = void*(void*, const char*);
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): every thread finds the same.
  static auto* const found = reinterpret_cast<Function*>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
  return found;
}

// A library that the game loaded with `dlopen` isn't in the usual search.
inline void* find_function(const char* library, const char* name) {
  void* next = real_dlsym()(RTLD_NEXT, name);
  return next != nullptr ? next : real_dlsym()(dlopen(library, RTLD_LAZY), name);
}

}  // namespace restep_harness
