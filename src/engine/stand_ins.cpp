// The dynamic linker gives Box2D these functions in place of its own and the C library's.
#include <unistd.h>

#include <csetjmp>
#include <cstdio>

#include "engine/engine.hpp"

// Box2D reads the clock twice for each swept contact, for a profile that nothing here reads.
b2Timer::b2Timer() : m_start_sec(0), m_start_usec(0) {}
void b2Timer::Reset() {}
float b2Timer::GetMilliseconds() const { return 0; }

namespace restep {
namespace {

std::jmp_buf way_out;
bool stepping = false;
const char* failed_assert = nullptr;

}  // namespace

// A jump, since the library is compiled to expect no exception from an assert.
const char* guarded_step(b2World& world, float time, int velocity_iterations, int position_iterations) {
  failed_assert = nullptr;
  stepping = true;
  if (setjmp(way_out) == 0) world.Step(time, velocity_iterations, position_iterations);
  stepping = false;
  return failed_assert;
}

}  // namespace restep

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-*)
extern "C" void __assert_fail(const char* condition, const char* /*file*/, unsigned /*line*/,
                              const char* function) noexcept {
  restep::failed_assert = condition;
  if (restep::stepping) std::longjmp(restep::way_out, 1);
  std::fprintf(stderr, "restep: error: the engine gave up: `%s` is false in %s\n", condition, function);
  _exit(static_cast<int>(restep::Exit::broke));
}
