// GLFW and SDL load Xlib and GL themselves, and look each function up by its name. That would pass the hooks by.
#include <cstring>

#include "harness/hooks.hpp"

namespace restep_harness {
namespace {

bool is_window_function(const char* name) {
  return name[0] == 'X' || std::strncmp(name, "gl", 2) == 0 || std::strncmp(name, "egl", 3) == 0;
}

// The harness's hook of that name, if it has one.
void* find_hook(const char* name) {
  static void* const self = [] {
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(&is_window_function), &info);
    return dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  // A search of the harness goes on into the C library, which has `glob`.
  if (!is_window_function(name) || std::strncmp(name, "glob", 4) == 0) return nullptr;
  void* hook = real_dlsym()(self, name);
  dlerror();
  return hook;
}

void* prefer_hook(const char* name, void* real) {
  void* hook = real != nullptr ? find_hook(name) : nullptr;
  return hook != nullptr ? hook : real;
}

}  // namespace

HOOK(void*, dlsym, void* handle, const char* name) {
  // These two searches start from the caller, so this must be a tail call. The harness is always optimised.
  if (handle == RTLD_NEXT || handle == RTLD_DEFAULT) return real_dlsym()(handle, name);
  return prefer_hook(name, real_dlsym()(handle, name));
}

HOOK(void*, glXGetProcAddress, const char* name) {
  return prefer_hook(name, REAL_IN("libGL.so.1", glXGetProcAddress)(name));
}
HOOK(void*, glXGetProcAddressARB, const char* name) {
  return prefer_hook(name, REAL_IN("libGL.so.1", glXGetProcAddressARB)(name));
}
HOOK(void*, eglGetProcAddress, const char* name) {
  return prefer_hook(name, REAL_IN("libEGL.so.1", eglGetProcAddress)(name));
}

}  // namespace restep_harness
