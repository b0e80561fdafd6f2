#include "support/catch.hpp"
#include "support/play.hpp"
#include "support/random_scene.hpp"

namespace restep {
namespace {

constexpr double room_half_width = 9;
constexpr double room_height = 9;

std::string random_input(Dice& dice, FrameNumber frames, bool may_jump, bool may_resize = false) {
  std::string text = "action = [\n";
  for (FrameNumber at = 0; at < frames; at += 1 + dice.below(25)) {
    const double top_speed = dice.pick({1.0, 6.0, 6.0, 50.0});
    const int kind = may_jump ? dice.below(8) : 0;
    std::string what = fmt::format("do = 'walk', value = {:.3f}", dice.between(-top_speed, top_speed));
    if (kind == 4 || kind == 5) what = fmt::format("do = 'jump', value = {:.3f}", dice.between(1, 9));
    if (kind == 6) what = fmt::format("do = 'launch', value = {:.3f}", dice.between(-top_speed, top_speed));
    if (kind == 7) what = "do = 'drive', value = " + toml_of(dice.point(top_speed));
    if (may_resize && dice.one_in(2)) {
      what = fmt::format("do = 'set', values = {{{}}}",
                         dice.pick<std::string>({fmt::format("length = {:.3f}", dice.between(0, 3)),
                                                 fmt::format("radius = {:.3f}", dice.between(0.1, 1.2)),
                                                 fmt::format("radius = {:.3f}, length = {:.3f}", dice.between(0.1, 0.8),
                                                             dice.between(0, 6)),
                                                 dice.one_in(2) ? "gravity_scale = -1" : "gravity_scale = 1"}));
    }
    text += fmt::format("{{at = {}, target = '*_hero', {}}},\n", at, what);
  }
  return text + "]\n";
}

// A closed room with a jagged floor and every shape strewn about it, some of them moving. Two heroes start high up.
std::string cluttered_room(Dice& dice, FrameNumber frames, bool may_resize) {
  std::string text = fmt::format(
      "frames = {2}\nbody = [\n{{type = 'static', shape = 'polyline', loop = true, "
      "points = [[-{0}, 0], [{0}, 0], [{0}, {1}], [-{0}, {1}]]}},\n",
      room_half_width, room_height, frames);
  Strings heights;
  const double relief = dice.pick({0.3, 1.0, 3.0});
  for (int i = 0; i < 20; ++i) heights.push_back(fmt::format("{:.3f}", dice.between(0, relief)));
  text += fmt::format("{{type = 'static', shape = 'heightfield', width = 18, heights = [{}]}},\n", join(heights, ", "));
  for (int i = 0; i < 14; ++i) {
    const Vec place{dice.between(-9, 9), dice.between(0, 4)};
    const std::string shape = dice.one_in(4) ? replace_all(random_line(dice, 1.2), "'chain'", "'polyline'")
                                             : random_solid(dice, dice.between(0.3, 1.5));
    const std::string type =
        i < 2 ? "'kinematic', angular_velocity = 1, velocity = " + toml_of(dice.point(2)) : "'static'";
    text += fmt::format("{{type = {}, position = {}, angle = {:.3f}, {}}},\n", type, toml_of(place),
                        dice.between(-3, 3), shape);
  }
  text += "{position = [0, 8], shape = 'box', size = [1, 1], mass = 20},\n]\n";
  text += "character = [\n{name = 'tall_hero', position = [-3, 7.5]},\n";
  text += "{name = 'small_hero', position = [3, 7.5], radius = 0.2, length = 0.1, step_up = 0.5},\n]\n";
  return text + random_input(dice, frames, true, may_resize);
}

// Against every static piece there is, without the broad phase. The room has no chains, which can be entered from
// behind.
double depth_in_static(const Run& run, const std::string& name) {
  const Convex own = run.world.pieces_of(run.entities.find(name))[0].shape;
  double deepest = 0;
  for (const Id body : run.entities.select({"body_*"}, bits(Kind::body))) {
    for (const Piece& piece : run.world.pieces_of(body)) {
      if (piece.motion == Motion::fixed) deepest = std::max(deepest, -gap(piece.shape, own).distance);
    }
  }
  return deepest;
}

// Level ground between two slopes of 52 to 89 degrees, which bend at random.
std::string gorge(Dice& dice, FrameNumber frames) {
  Points right{{1.5, 0}};
  while (right.back().y < 5) {
    const Vec along = Pose::at({}, dice.between(52, 89) * pi / 180).x_axis;
    right.push_back(right.back() + along * dice.between(0.05, 2));
  }
  Points outline;
  for (const Vec point : right) outline.insert(outline.begin(), {-point.x, point.y});
  outline.insert(outline.end(), right.begin(), right.end());
  const bool solid = dice.one_in(2);
  if (solid) outline.insert(outline.end(), {{20, -1}, {-20, -1}});
  return fmt::format("frames = {}\nbody = [{{type = 'static', shape = '{}', points = {}}}]\n", frames,
                     solid ? "polygon" : "polyline", toml_of(outline)) +
         "character = [{name = 'the_hero', position = [0, 0.915]}]\n" + random_input(dice, frames, false);
}

}  // namespace

TEST_CASE("Random input never takes a character into anything static, or out of a closed room", "[property]") {
  const bool may_resize = GENERATE(false, true);
  CAPTURE(may_resize);
  for (int seed = 0; seed < seed_count(24); ++seed) {
    Dice dice(seed);
    Play play(cluttered_room(dice, 240, may_resize), viewpoints[static_cast<std::size_t>(seed) % viewpoints.size()]);
    bool has_moved = false;
    while (play.until(240)) {
      has_moved = has_moved || play.position("tall_hero") != Vec{-3, 7.5};
      for (const std::string name : {"tall_hero", "small_hero"}) {
        const Vec at = play.position(name);
        const double depth = depth_in_static(play.simulation().run(), name);
        if (depth > 0.02 || std::abs(at.x) > room_half_width || at.y < 0 || at.y > room_height)
          FAIL(fmt::format("seed {}, frame {}: {} is at {}, {} deep", seed, play.frame(), name, toml_of(at), depth));
      }
    }
    CHECK(has_moved);
  }
}

TEST_CASE("Walking gains no height on a slope that is too steep", "[property]") {
  for (int seed = 0; seed < seed_count(40); ++seed) {
    Dice dice(seed);
    Play play(gorge(dice, 180), viewpoints[static_cast<std::size_t>(seed) % viewpoints.size()]);
    double highest = 0;
    while (play.until(180)) highest = std::max(highest, play("the_hero.y"));
    CAPTURE(seed);
    CHECK(highest == within(0.005, 0.915));
  }
}

}  // namespace restep
