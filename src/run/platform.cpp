#include "run/platform.hpp"

#include <sys/utsname.h>

#include <array>
#include <cstdint>
#include <vector>

#include "base/hash.hpp"
#include "engine/world.hpp"

namespace restep {

namespace {

// A box tumbles onto a ramp while a bob swings from it. The ramp's angle is one at which the variants of glibc's
// sincosf disagree. It is built on the engine alone, so that no change to scenes or hashes moves the fingerprint.
std::uint64_t arithmetic_fingerprint() {
  const Scene scene;
  World world(scene);
  const auto add = [&](Id id, const Body& body, const Shape& shape) {
    const Collider collider{.shape = shape};
    world.add_body(id, body);
    world.add_collider(id, id, collider);
    world.update_mass(id, body, std::array{&collider});
  };
  add(1, {.type = Motion::fixed, .angle = 32.7297783}, {.size = {1, 4}});
  add(2, {.position = {0.3, 1.2}, .angle = 0.4, .velocity = {0, -6}, .angular_velocity = 3}, {.size = {0.6, 0.4}});
  add(3, {.position = {2.508254, 1.934342}}, {.type = ShapeType::circle, .radius = 0.2});
  world.add_joint(4, 1, 3, {.anchor_a = Vec{2, 0}, .anchor_b = Vec{-2, 0}});
  const Pose ramp = world.body(1).pose;
  std::uint64_t hash = hash_text(bytes_of<Vec>({&ramp.x_axis, 1}));
  std::vector<Id> ids;
  std::vector<BodyState> states;
  std::vector<Event> events;
  for (int frame = 0; frame < 12; ++frame) {
    world.step();
    world.finish_frame(events);
    world.observe(ids, states, events);
    hash = hash_text(bytes_of<BodyState>(states), hash);
  }
  return hash;
}

}  // namespace

const Platform& this_platform() {
  static const Platform platform = [] {
    utsname system{};
    uname(&system);
    return Platform{.program = RESTEP_VERSION,
                    .engine = "Box2D " RESTEP_BOX2D_VERSION,
                    .architecture = system.machine,
                    .arithmetic = arithmetic_fingerprint(),
                    .engine_build = engine_fingerprint()};
  }();
  return platform;
}

}  // namespace restep
