// The tap: the part of restep that runs inside a user's program. It does nothing unless restep started that program.
// This is its only C++ source file, so that a program's build needs to add just one.
#if __has_include(<box2d/box2d.h>)
#include <box2d/box2d.h>
#endif

#if defined(B2_IS_NULL)
#include "tap.c"  // NOLINT(bugprone-suspicious-include)
#elif !defined(B2_API)
#error "restep::tap needs Box2D 2.4.1 or later, and this program has an older one, or none on its include path."
#else

#include <sys/syscall.h>
#include <unistd.h>

#include "box2d2/hooks.hpp"
#include "hook.hpp"
#include "link.hpp"
#ifdef RESTEP_TAP_PRELOAD
#include "box2d3/bridge_end.hpp"
#endif

namespace restep_tap {

__attribute__((constructor)) static void open_link() { Link::instance(); }
__attribute__((destructor)) static void close_link() { Link::instance().say_goodbye(); }

// These two end a program without running that destructor.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
RESTEP_HOOK(void, _exit, int status) {
  close_link();
  for (;;) syscall(SYS_exit_group, status);
}

RESTEP_HOOK(void, _Exit, int status) noexcept { _exit(status); }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

}  // namespace restep_tap

#endif
