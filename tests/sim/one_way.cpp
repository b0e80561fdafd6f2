#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

// Boxes of any width and thickness, solid or one-way, whose tops are all at y = 0.
std::string flush_floor(Dice& dice) {
  std::string text;
  const double friction = dice.pick({0.0, 0.05, 0.6});
  const int solid_in_four = dice.below(4);
  for (double left = -45; left < 45;) {
    const Vec size{dice.pick({0.25, 0.5, 1.0, 3.0}), dice.pick({0.1, 0.2, 1.0})};
    text += fmt::format("{{type = 'static', shape = 'box', size = {}, position = {}, one_way = {}, friction = {}}},\n",
                        toml_of(size), toml_of(Vec{left + size.x / 2, -size.y / 2}), dice.below(4) >= solid_in_four,
                        friction);
    left += size.x;
  }
  return text;
}

std::string shelf_scene(double height, const std::string& more) {
  return fmt::format(
      "frames = 200\nbody = [\n{{type = 'static', shape = 'plane', friction = 0}},\n"
      "{{name = 'shelf', type = 'static', shape = 'box', size = [2, 0.1], position = [3, {}], one_way = true}},\n{}",
      height - 0.05, more);
}

}  // namespace

TEST_CASE("A body that slides over any flush mix of solid and one-way boxes stays on top", "[property]") {
  for (int seed = 0; seed < seed_count(60); ++seed) {
    Dice dice(seed);
    const double half = dice.pick({0.1, 0.25, 0.5});
    const std::string shape =
        dice.pick<std::string>({fmt::format("shape = 'box', size = [{0}, {0}]", 2 * half),
                                fmt::format("shape = 'box', size = [{}, {}]", 6 * half, 2 * half),
                                fmt::format("shape = 'circle', radius = {}", half),
                                fmt::format("shape = 'capsule', radius = {}, length = 1, angle = 1.5707963", half)});
    const std::string slider =
        fmt::format("{{name = 'slider', {}, position = {}, velocity = {}, angular_velocity = {}}},\n", shape,
                    toml_of(Vec{dice.between(-1, 1), half + 0.015 + dice.pick({0.0, 0.0, 0.3, 3.0})}),
                    toml_of(Vec{dice.between(-15, 15), 0}), dice.pick({0, 0, 3, -12}));
    Play play("frames = 150\nbody = [\n" + flush_floor(dice) + slider + "]\n",
              viewpoints[static_cast<std::size_t>(seed) % viewpoints.size()]);
    double lowest = HUGE_VAL;
    while (play.until(150)) lowest = std::min(lowest, play("slider.y"));
    CAPTURE(seed, slider);
    CHECK(lowest > half - 0.05);
  }
}

TEST_CASE("A ball or a crate passes a low one-way shelf from the side at full speed") {
  const Viewpoint view = GENERATE(from_range(viewpoints));
  for (const char* shape : {"shape = 'circle', radius = 0.5", "shape = 'box', size = [1, 1]"}) {
    for (const double height : {0.1, 0.2, 0.3, 0.6}) {
      CAPTURE(shape, height);
      Play play(shelf_scene(height, fmt::format("{{name = 'ball', {}, position = [0, 0.515], velocity = [3, 0]}},\n]\n",
                                                shape)),
                view);
      CHECK(play.to(120)("ball.x") == within(0.001, 6));
      CHECK(play.frames_of(EventType::contact_begin, "shelf").empty());
    }
  }
}

TEST_CASE("A one-way shelf of any height doesn't stop a character") {
  const Viewpoint view = GENERATE(from_range(viewpoints));
  for (const double step_up : {0.0, 0.1, 0.4}) {
    for (const double speed : {0.7, 3.0}) {
      for (double height = 0.05; height < 0.5; height += 0.0125) {
        CAPTURE(step_up, speed, height);
        Play play(
            shelf_scene(height, fmt::format("]\ncharacter = [{{name = 'hero', position = [1, 0.915], step_up = {}}}]\n"
                                            "action = [\n{{do = 'walk', target = 'hero', value = {}}},\n]\n",
                                            step_up, speed)),
            view);
        CHECK(play.to(120)("hero.x") == within(0.06, 1 + 2 * speed));
      }
    }
  }
}

}  // namespace restep
