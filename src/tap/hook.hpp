// How the tap gets in front of a function, and then finds the real one.
//
// With RESTEP_TAP_PRELOAD it is a library that the dynamic linker searches first. Otherwise it is compiled into the
// program, and the linker's --wrap sends the program's calls to it. install.cmake reads the names from the lines that
// start with RESTEP_HOOK.
#pragma once

#ifdef RESTEP_TAP_PRELOAD

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "link.hpp"

namespace restep_tap {

// In a loaded module and the libraries that it needs, or null.
inline void* symbol_in(const char* module, const char* name) {
  void* handle = *module != '\0' ? dlopen(module, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* found = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (handle != nullptr) dlclose(handle);
  dlerror();
  Dl_info own{};
  Dl_info other{};
  dladdr(reinterpret_cast<void*>(&symbol_in), &own);
  return found != nullptr && dladdr(found, &other) != 0 && other.dli_fbase != own.dli_fbase ? found : nullptr;
}

// Likewise, in the module that holds this address.
inline void* symbol_near(const void* address, const char* name) {
  Dl_info module{};
  return dladdr(address, &module) != 0 ? symbol_in(module.dli_fname, name) : nullptr;
}

inline void* global_symbol(const char* name) {
  const KeptErrno kept;
  void* found = dlsym(RTLD_NEXT, name);
  if (found == nullptr) dlerror();
  return found;
}

// What the dynamic linker would have given `caller`, for a function that only plug-ins have. Each plug-in may have a
// Box2D of its own, of any version.
inline void* plug_in_symbol(const char* name, const void* caller) {
  // A thread's answers hold until a module is unloaded. A table of a fixed size needs no destructor.
  struct Answer {
    const char* name;
    const void* caller;
    unsigned long long unloads;
    void* function;
  };
  constexpr std::size_t places = 251;
  static thread_local std::array<Answer, places> answers{};
  static thread_local void* latest = nullptr;
  unsigned long long unloads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* count) {
        *static_cast<unsigned long long*>(count) = module->dlpi_subs;
        return 1;
      },
      &unloads);
  Answer& known = answers[reinterpret_cast<std::uintptr_t>(caller) % places];
  if (known.name == name && known.caller == caller && known.unloads == unloads) return latest = known.function;

  const KeptErrno kept;
  void* found = symbol_near(caller, name);
  if (found != nullptr) known = {name, caller, unloads, found};
  // After a tail call, `caller` lies in whatever called the plug-in. The Box2D that was last in use is then likeliest.
  if (found == nullptr) found = symbol_near(latest, name);
  if (found != nullptr) return latest = found;
  std::vector<std::string> modules;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(module->dlpi_name);
        return 0;
      },
      &modules);
  for (std::size_t i = 0; i < modules.size() && found == nullptr; ++i) found = symbol_in(modules[i].c_str(), name);
  return latest = found;
}

}  // namespace restep_tap

#define RESTEP_HOOK(Result, symbol, ...) extern "C" __attribute__((visibility("default"))) Result symbol(__VA_ARGS__)
#define RESTEP_REAL(symbol)                                \
  static void* const global = global_symbol(#symbol);      \
  const auto real = reinterpret_cast<decltype(&(symbol))>( \
      global != nullptr ? global : plug_in_symbol(#symbol, __builtin_return_address(0)))

#else

#define RESTEP_HOOK(Result, symbol, ...)          \
  extern "C" Result __real_##symbol(__VA_ARGS__); \
  extern "C" __attribute__((used)) Result __wrap_##symbol(__VA_ARGS__)
#define RESTEP_REAL(symbol) const auto real = &__real_##symbol

#endif
