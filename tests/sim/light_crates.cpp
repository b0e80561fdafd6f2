#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

constexpr double hero_weight = 70 * 9.81;
constexpr double hero_strength = 500;

struct CrateRoom {
  std::string text;
  int crates = 0;
  double speed = 0;
};

// Crates and balls of 1 g to 100 kg stand about a closed room, some in stacks. After a second the hero walks to and
// fro, with pauses. An idle one starts on a crate, anywhere from its middle to beyond its edge.
CrateRoom crate_room(Dice& dice) {
  CrateRoom room{.speed = dice.pick({0.0, 0.0, 0.5, 1.0, 3.0, 6.0})};
  room.text = fmt::format("frames = '8s'\nsolver.rate = {}\nbody = [\n", dice.pick({30, 60, 60, 120})) +
              "{type = 'static', shape = 'polyline', loop = true, points = [[-6, 0], [6, 0], [6, 9], [-6, 9]]},\n";
  Vec start{-5, 0.915};
  for (const double x : {-3.0, -1.5, 0.0, 1.5, 4.0}) {
    const double size = dice.pick({0.1, 0.2, 0.3, 0.3, 0.38, 0.6, 1.0});
    const bool is_round = dice.one_in(6);
    double mass = std::pow(10, dice.between(-3, 2));
    double top = 0;
    for (int left = is_round ? 1 : dice.pick({1, 1, 2, 3}); left > 0; --left) {
      room.text += fmt::format("{{name = 'crate_{}', {}, mass = {}, position = {}}},\n", room.crates++,
                               is_round ? fmt::format("shape = 'circle', radius = {}", size / 2)
                                        : fmt::format("shape = 'box', size = [{0}, {0}]", size),
                               mass, toml_of(Vec{x, top + 0.015 + size / 2}));
      top += size + 0.015;
      mass = std::max(0.001, mass * dice.pick({1.0, 1.0, 0.1}));
    }
    if (room.speed == 0 && x == 0) start = {dice.between(-0.2, size / 2 + 0.2), top + 0.92};
  }
  room.text += fmt::format("]\ncharacter = [{{name = 'hero', position = {}}}]\naction = [\n", toml_of(start));
  for (int second = 1; second < 8; ++second) {
    room.text += fmt::format("{{at = '{}s', target = 'hero', do = 'walk', value = {}}},\n", second,
                             room.speed * dice.pick({1, 1, 1, 1, 0, -1}));
  }
  room.text += "]\n";
  return room;
}

}  // namespace

TEST_CASE("A character isn't thrown by a light see-saw or raft that it walks off") {
  const double mass = GENERATE(0.001, 0.05, 0.8);
  const std::string holder = GENERATE(as<std::string>(), "joint = [{type = 'revolute', b = 'plank'}]",
                                      "joint = [{type = 'revolute', b = 'plank', limits = [-0.2, 0.2]}]",
                                      "joint = [{type = 'fixed', b = 'plank', break_force = 600}]",
                                      "area = [{shape = 'box', size = [20, 2], position = [0, -1.1], fluid_density = "
                                      "1000, drag = 2, angular_drag = 2}]");
  CAPTURE(mass, holder);
  Play play(fmt::format(
      "body = [{{type = 'static', shape = 'plane', position = [0, -1]}}, {{name = 'plank', shape = 'box', size = [4, "
      "0.2], mass = {}}}]\n{}\ncharacter = [{{name = 'hero', position = [-1, 1.02]}}]\n"
      "action = [{{at = 60, do = 'walk', target = 'hero', value = 1}}]\n",
      mass, holder));
  double fastest = 0;
  while (play.until(300)) fastest = std::max(fastest, play("hero.speed"));
  CHECK(fastest < 10);
}

TEST_CASE("A walking or idle character adds no more energy than its own work", "[property]") {
  for (int seed = 0; seed < seed_count(16); ++seed) {
    Dice dice(seed);
    const CrateRoom room = crate_room(dice);
    Play play(room.text);
    const double start = play("world.energy");
    double work = 0;
    double excess = 0;
    double fastest_crate = 0;
    double fastest_hero = 0;
    double highest = 0;
    for (Vec last = play.position("hero"); play.until(play.simulation().last_frame()); last = play.position("hero")) {
      // It pushes with its strength while it walks, and its weight works while it sinks.
      work += hero_strength * room.speed / play.simulation().scene()->solver.rate;
      work += hero_weight * std::max(0.0, last.y - play("hero.y"));
      excess = std::max(excess, play("world.energy") - start - work);
      fastest_hero = std::max(fastest_hero, std::abs(play("hero.vx")));
      highest = std::max(highest, last.y);
      for (int i = 0; i < room.crates; ++i)
        fastest_crate = std::max(fastest_crate, play(fmt::format("crate_{}.speed", i)));
    }
    CAPTURE(seed, room.speed, room.text);
    CHECK(excess < 0.01 * start + 0.1);  // Resting crates settle by a fraction of their skin.
    // That much work could still send a gram at the speed of sound. Nothing goes much faster than it can walk and fall.
    const double limit = room.speed + std::sqrt(2 * 9.81 * highest) + 2;
    CHECK(fastest_crate < limit);
    CHECK(fastest_hero < limit);
  }
}

}  // namespace restep
