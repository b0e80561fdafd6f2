// The dynamic linker gives Box2D these functions in place of its own and the C library's.
#include <fmt/format.h>
#include <unistd.h>

#include <csetjmp>
#include <utility>

#include "engine/engine.hpp"
#include "process/process.hpp"

// Box2D reads the clock twice for each swept contact, for a profile that nothing here reads.
b2Timer::b2Timer() : m_start_sec(0), m_start_usec(0) {}
void b2Timer::Reset() {}
float b2Timer::GetMilliseconds() const { return 0; }

namespace restep {
namespace {

std::jmp_buf assert_jump;
bool is_catching = false;
const char* failed_assert = nullptr;

}  // namespace

// Returns the text of an assert that failed in `call`, if one did. It jumps out, since the library is compiled to
// expect no exception from an assert.
template <class Call>
const char* catch_assert(const Call& call) {
  failed_assert = nullptr;
  is_catching = true;
  if (setjmp(assert_jump) == 0) call();
  is_catching = false;
  return failed_assert;
}

const char* guarded_step(b2World& world, float time, int velocity_iterations, int position_iterations) {
  return catch_assert([&] { world.Step(time, velocity_iterations, position_iterations); });
}

// Box2D 2.4.2 dropped one value from its enum of joint types, which renumbered the motor joint. The library's own
// version number doesn't show this, so it is asked to make one.
void check_box2d_library() {
  static const bool fits = [] {
    b2World world({0, 0});
    const b2BodyDef body;
    b2MotorJointDef motor;
    motor.bodyA = world.CreateBody(&body);
    motor.bodyB = world.CreateBody(&body);
    static const b2Joint* made = nullptr;
    catch_assert([&] { made = b2Joint::Create(&motor, &world.m_blockAllocator); });
    return std::exchange(made, nullptr) != nullptr;
  }();
  if (!fits) {
    break_run(
        "the Box2D library that was loaded isn't the one that restep was built for ({}): it numbers its joint types "
        "differently. Build restep against this library, or check LD_LIBRARY_PATH and LD_PRELOAD",
        RESTEP_BOX2D_VERSION);
  }
}

}  // namespace restep

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-*)
extern "C" void __assert_fail(const char* condition, const char* /*file*/, unsigned /*line*/,
                              const char* function) noexcept {
  restep::failed_assert = condition;
  if (restep::is_catching) std::longjmp(restep::assert_jump, 1);
  restep::abort_process(fmt::format("the engine gave up: `{}` is false in {}", condition, function));
}
