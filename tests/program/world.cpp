#include <vector>

#include "program/program_world.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

ScenePtr empty_program() { return scene_from("program.command = ['game']\nsolver.rate = 100"); }

TEST_CASE("A program's centre of mass turns with its body") {
  const ScenePtr scene = empty_program();
  ProgramWorld world(*scene);
  world.add_body(1, {.mass = 2, .center_of_mass = Vec{1, 0}});
  world.place_bodies(std::vector<BodyState>{{{5, 5, static_cast<float>(pi / 2), 0, 0, 0, 1}}});
  CHECK(world.body(1).center.x == Approx(5));
  CHECK(world.body(1).center.y == Approx(6));
  CHECK(world.update_body(1, {.type = Motion::kinematic, .mass = 2}));
  CHECK(world.body(1).mass == 0);
}

TEST_CASE("A program's body sleeps and wakes, but not by becoming static") {
  const ScenePtr scene = empty_program();
  ProgramWorld world(*scene);
  world.add_body(1, {});
  const auto events_with = [&](float awake) {
    std::vector<Id> ids;
    std::vector<BodyState> states{{{0, 0, 0, 0, 0, 0, awake}}};
    std::vector<Event> events;
    world.place_bodies(states);
    world.read_poses(ids, states, events);
    return events.empty() ? "" : word(events.at(0).type);
  };
  CHECK(events_with(1).empty());
  CHECK(events_with(0) == "sleep");
  CHECK(events_with(1) == "wake");
  world.update_body(1, {.type = Motion::fixed});
  CHECK(events_with(0).empty());
}

TEST_CASE("A program's time is exact while its step is steady, and else the sum of its steps") {
  const ScenePtr scene = empty_program();
  ProgramWorld world(*scene);
  const auto step = [&](float seconds) {
    world.add_step(seconds);
    ++world.frame;
  };
  for (int frame = 0; frame < 700; ++frame) step(0.01F);
  CHECK(world.time() == 7);
  step(0);
  step(0.5F);
  CHECK(world.time() == Approx(7.5).epsilon(1e-12));
}

}  // namespace
}  // namespace restep
