/* What a game can tell restep, and ask of it. It is C99 and C++, and needs no library. Without restep, and on any
 * system but Linux, these functions do nothing. */
#ifndef RESTEP_H
#define RESTEP_H

#if defined(__linux__) && defined(__GNUC__) && !defined(__ANDROID__)

#include <dlfcn.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
/* A tap that is compiled into the game has this. `dlsym` wouldn't find it there. */
__attribute__((weak)) void restep_tap_name(const void* body, const char* name);
#ifdef __cplusplus
}
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-multi-level-implicit-pointer-conversion) */

/* Declares `function`: the function of that name in a library that restep has preloaded, or null. */
#define RESTEP_FIND(Result, name, parameters)   \
  static Result(*function) parameters;          \
  static int has_looked;                        \
  if (!has_looked) {                            \
    void* found = dlsym(RESTEP_ANYWHERE, name); \
    memcpy(&function, &found, sizeof found);    \
    has_looked = 1;                             \
  }
#ifdef __cplusplus
#define RESTEP_ANYWHERE RTLD_DEFAULT
#else
#define RESTEP_ANYWHERE NULL /* RTLD_DEFAULT, which strict C99 hides. */
#endif

/* Names a b2Body in recordings. Call it before the next step. The text is copied. */
static inline void restep_name(const void* body, const char* name) {
  RESTEP_FIND(void, "restep_tap_name", (const void*, const char*))
  if (restep_tap_name) {
    restep_tap_name(body, name);
  } else if (function) {
    function(body, name);
  }
}

/* Returns `live`, which `restep record --test` logs. In a test, it returns the log's value for [input.NAME]. */
static inline double restep_input(const char* name, double live) {
  RESTEP_FIND(double, "restep_harness_input", (const char*, double))
  return function ? function(name, live) : live;
}

/* Sets a value that is recorded with the latest step and those after it. Expectations read it by its name. */
static inline void restep_probe(const char* name, double value) {
  RESTEP_FIND(void, "restep_harness_probe", (const char*, double))
  if (function) function(name, value);
}

/* Write `if (restep_reload_due()) load(save());` between steps. The `continuation` check then finds what a save
 * forgets. */
static inline int restep_reload_due(void) {
  RESTEP_FIND(int, "restep_harness_reload_due", (void))
  return function ? function() : 0;
}

/* NOLINTEND(bugprone-macro-parentheses,bugprone-multi-level-implicit-pointer-conversion) */

#undef RESTEP_FIND
#undef RESTEP_ANYWHERE

#else

static inline void restep_name(const void* body, const char* name) { (void)body, (void)name; }
static inline double restep_input(const char* name, double live) { return (void)name, live; }
static inline void restep_probe(const char* name, double value) { (void)name, (void)value; }
static inline int restep_reload_due(void) { return 0; }

#endif

#endif
