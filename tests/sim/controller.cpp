#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

constexpr double standing = 0.915;  // The height of the default capsule's centre.
const std::string level_ground = "{name = 'ground', type = 'static', shape = 'plane'},\n";

std::string block(Vec low, Vec high, const std::string& more = "type = 'static'") {
  return fmt::format("{{shape = 'box', position = {}, size = {}, {}}},\n", toml_of((low + high) / 2),
                     toml_of(high - low), more);
}

std::string order(const std::string& verb, double value, FrameNumber at = 0) {
  return fmt::format("{{at = {}, target = 'hero', do = '{}', value = {}}},\n", at, verb, value);
}

std::string stage(const std::string& bodies, Vec start, const std::string& actions = "") {
  return fmt::format("frames = 999\nbody = [\n{}]\ncharacter = [{{name = 'hero', position = {}}}]\naction = [\n{}]\n",
                     bodies, toml_of(start), actions);
}

// Each has its top along y = 0, from x = -10 to 10 or beyond.
Strings flat_grounds() {
  const auto one = [](const std::string& keys) { return "{type = 'static', " + keys + "},\n"; };
  std::string tiles;
  for (int i = -20; i < 20; ++i) tiles += block({i / 2.0, -0.5}, {i / 2.0 + 0.5, 0});
  return {level_ground,
          tiles,
          block({-10, -1}, {10, 0}, "type = 'kinematic', one_way = true"),
          one("shape = 'segment', points = [[-10, 0], [10, 0]]"),
          one("shape = 'polyline', points = [[10, 0], [3, 0], [1, 0], [0, 0], [-10, 0]]"),
          one("shape = 'heightfield', width = 20, heights = [0, 0, 0, 0, 0, 0, 0, 0, 0]"),
          one("shape = 'capsule', radius = 1, length = 20, angle = 1.5707963, position = [0, -1]"),
          one("shape = 'circle', radius = 9000, position = [0, -9000]"),
          one("shape = 'polygon', points = [[-10, 0], [-10, -3], [0, -1], [2, -3], [3, -1], [10, -3], [10, 0]]"),
          one("shape = 'mesh', points = [[-10, 0], [0, -3], [2, 0], [10, 0]], triangles = [[0, 1, 2], [1, 2, 3]]")};
}

// The least and the greatest value of a reading, from the next frame to `last`.
Vec span_of(Play& play, const std::string& context, FrameNumber last) {
  Vec span{HUGE_VAL, -HUGE_VAL};
  while (play.until(last)) span = {std::min(span.x, play(context)), std::max(span.y, play(context))};
  return span;
}

Viewpoint each_viewpoint() { return GENERATE(from_range(viewpoints)); }

}  // namespace

TEST_CASE("A character crosses every kind of ground and its seams at full speed") {
  const Viewpoint view = each_viewpoint();
  for (const std::string& ground : flat_grounds()) {
    CAPTURE(view.units, view.substeps, ground.substr(0, 90));
    Play play(stage(ground, {-3, 1.2}, order("walk", 4, 30)), view);
    const Vec speeds = span_of(play.to(30), "hero.vx", 150);
    CHECK(speeds.x == within(1e-3, 4));
    CHECK(speeds.y == within(1e-3, 4));
    CHECK(play("hero.y") == within(0.005, standing));
    CHECK(play("hero.grounded") == 1);
  }
}

TEST_CASE("A character at rest doesn't move at all") {
  const Viewpoint view = each_viewpoint();
  Strings grounds = flat_grounds();
  grounds.insert(grounds.end(),
                 {"{type = 'static', shape = 'plane', angle = 0.8},\n",
                  "{type = 'static', shape = 'circle', radius = 1, position = [0.3, -1]},\n",
                  "{type = 'static', shape = 'polyline', points = [[-1, 2], [0.1, -1], [1, 2]]},\n",
                  "{type = 'static', shape = 'plane', angle = 0.01, position = [-3000, -30]},\n",
                  block({0.1, -1}, {2, 0}), level_ground + block({-2, 0}, {-0.35, 3}) + block({0.35, 0}, {2, 3})});
  for (const std::string& ground : grounds) {
    CAPTURE(view.units, view.substeps, ground.substr(0, 90));
    Play play(stage(ground, {0, 1.5}), view);
    CHECK(span_of(play.to(90), "hero.speed", 130).y == 0);
    CHECK(play("hero.grounded") == 1);
  }
}

TEST_CASE("A character at 50 m/s doesn't tunnel through a line") {
  const Viewpoint view = each_viewpoint();
  const std::string room =
      "{type = 'static', shape = 'polyline', loop = true, points = [[-5, 0], [5, 0], [5, 9], [-5, 9]]},\n";
  Play play(stage(room, {0, 4}, order("launch", -50) + order("walk", 50, 10) + order("launch", 50, 30)), view);
  CHECK(play.to(10)("hero.y") == within(0.005, standing));
  CHECK(play.to(30)("hero.x") == within(0.005, 5 - 0.365));
  CHECK(play("hero.wall") == 1);
  CHECK(span_of(play, "hero.y", 60).y == within(0.005, 9 - standing));
}

TEST_CASE("A character takes stairs up and down without leaving them, at any pace") {
  const Viewpoint view = each_viewpoint();
  const double speed = GENERATE(0.3, 2.0, 12.0);
  const Vec step = GENERATE(Vec{0.25, 0.18}, Vec{0.3, 0.38}, Vec{1, 0.4});
  CAPTURE(view.units, view.substeps, speed, step.x, step.y);
  std::string stairs = level_ground;
  for (int i = 0; i < 3; ++i) stairs += block({0.5 + step.x * i, 0}, {9, step.y * (i + 1)});
  const auto one_way = static_cast<FrameNumber>(60 * (1 + 2 * step.x) / speed) + 4;
  Play play(stage(stairs, {0, standing}, order("walk", speed) + order("walk", -speed, one_way)), view);
  CHECK(span_of(play, "hero.grounded", one_way).x == 1);
  CHECK(play("hero.y") == within(0.005, standing + 3 * step.y));
  CHECK(span_of(play, "hero.grounded", 2 * one_way).x == 1);
  CHECK(play("hero.y") == within(0.005, standing));
}

TEST_CASE("A step above step_up, or one under a low roof, is a wall") {
  const Viewpoint view = each_viewpoint();
  const double speed = GENERATE(0.5, 3.0, 30.0);
  for (const std::string& obstacle : {block({1, 0}, {5, 0.42}), block({1, 0}, {5, 0.3}) + block({1, 2}, {5, 3})}) {
    CAPTURE(view.units, view.substeps, speed, obstacle);
    Play play(stage(level_ground + obstacle, {0, standing}, order("walk", speed)), view);
    CHECK(span_of(play.to(120), "hero.speed", 140).y < 1e-3);
    CHECK(play("hero.x") < 1);
    CHECK(play("hero.wall") == 1);
  }
}

TEST_CASE("A character keeps to slopes that it may walk, and slides off the others") {
  const Viewpoint view = each_viewpoint();
  const auto slope = [](double degrees) {
    return fmt::format("{{type = 'static', shape = 'plane', angle = {}}},\n", degrees * pi / 180);
  };
  Play gentle(stage(slope(49), {0, 1.2}, order("walk", 3, 30) + order("walk", -9, 60)), view);
  CHECK(span_of(gentle.to(30), "hero.grounded", 90).x == 1);
  CHECK(gentle("hero.x") == within(0.01, 1.5 - 4.5));
  Play steep(stage(slope(51), {0, 1.2}, order("walk", 3)), view);
  CHECK(span_of(steep, "hero.grounded", 90).y == 0);
  CHECK(steep("hero.y") < 0);
}

TEST_CASE("A character rides a turning platform, and a fast lift") {
  const Viewpoint view = each_viewpoint();
  Play turning(stage(block({-5, -0.2}, {5, 0.2}, "type = 'kinematic', angular_velocity = 0.3"), {3, standing + 0.2}),
               view);
  CHECK(span_of(turning, "hero.grounded", 100).x == 1);
  const Vec foot = Pose::at({}, 0.5).to_local(turning.position("hero") - Vec{0, 0.55});
  CHECK(foot.x == within(0.03, 3));
  CHECK(foot.y == within(0.005, 0.565));
  for (const char* keys : {"velocity = [3, 20]", "velocity = [3, -20]", "velocity = [3, 9], one_way = true"}) {
    CAPTURE(view.units, view.substeps, keys);
    Play lift(
        stage(block({-1, -0.2}, {1, 0}, std::string("name = 'lift', type = 'kinematic', ") + keys), {0, standing}),
        view);
    CHECK(span_of(lift, "hero.grounded", 60).x == 1);
    CHECK(length(lift.position("hero") - lift.position("lift") - Vec{0, standing + 0.1}) < 0.005);
  }
}

TEST_CASE("A fast thin lift or wall picks a character up, and doesn't pass through it") {
  const Viewpoint view = each_viewpoint();
  const double speed = GENERATE(2.0, 15.0, 50.0);
  CAPTURE(view.units, view.substeps, speed);
  const std::string mover = "name = 'mover', type = 'kinematic', velocity = ";
  Play wall(stage(level_ground + block({-1.3, 0}, {-1.2, 3}, mover + toml_of(Vec{speed, 0})), {0, standing}), view);
  CHECK(wall.to(60)("hero.x") - wall("mover.x") == within(0.01, 0.415));
  for (const char* more : {"", ", one_way = true"}) {
    Play lift(stage(block({-2, -0.6}, {2, -0.5}, mover + toml_of(Vec{0, speed}) + more), {0, standing}), view);
    CHECK(lift.to(60)("hero.y") - lift("mover.y") == within(0.01, standing + 0.05));
  }
}

TEST_CASE("A conveyor carries a character") {
  Play play(stage(block({-9, -1}, {9, 0}, "type = 'static', surface_speed = 2"), {0, standing}), each_viewpoint());
  CHECK(play.to(60)("hero.x") == within(0.01, 2));
}

TEST_CASE("A character tips a see-saw if it outweighs the other side") {
  const Viewpoint view = each_viewpoint();
  const double counterweight = GENERATE(0.0, 55.0, 85.0);
  const double plank = GENERATE(2.0, 40.0);
  CAPTURE(view.units, view.substeps, counterweight, plank);
  const std::string keys = fmt::format("name = 'plank', mass = {}, torque = {}", plank, counterweight * 9.81 * 2);
  Play play(stage(block({-3, -0.1}, {3, 0.1}, keys), {2, standing + 0.1}) +
                "joint = [{type = 'revolute', b = 'plank', limits = [-0.3, 0.3]}]\n",
            view);
  const Vec angles = span_of(play.to(180), "plank.angle", 240);
  CHECK(angles.x == within(0.04, counterweight < 70 ? -0.3 : 0.3));
  CHECK(angles.y - angles.x < 0.005);
  CHECK(play("hero.grounded") == 1);
}

TEST_CASE("A character rests on a loose crate, and sinks a raft by its weight") {
  const Viewpoint view = each_viewpoint();
  const double mass = GENERATE(1.0, 30.0);
  CAPTURE(view.units, view.substeps, mass);
  Play crate(
      stage(level_ground + block({-0.5, 0}, {0.5, 1}, fmt::format("name = 'crate', mass = {}", mass)), {0.2, 2.5}),
      view);
  CHECK(span_of(crate.to(120), "hero.speed", 180).y < 1e-3);
  CHECK(crate("hero.y") == within(0.02, standing + 1.015));
  Play raft(
      stage(block({-3, -0.5}, {3, 0.5}, fmt::format("name = 'raft', mass = {}", 30 + mass)), {0, standing + 0.5}) +
          "area = [{shape = 'box', size = [20, 8], position = [0, -4], fluid_density = 30, drag = 9}]\n",
      view);
  CHECK(0.5 - raft.to(400)("raft.y") == Approx((100 + mass) / 180).epsilon(0.02));
}

TEST_CASE("A light hanging tray bears a character's whole weight within half a second") {
  Play play(stage(block({-1, -0.1}, {1, 0}, "name = 'tray', mass = 1"), {0, standing}) +
                "joint = [{name = 'hook', type = 'fixed', b = 'tray'}]\n",
            each_viewpoint());
  CHECK(play.to(30)("hook.force") == Approx(71 * 9.81).epsilon(0.01));
}

TEST_CASE("A raft that fell asleep under a character comes up when the weight goes") {
  for (const char* action : {"do = 'destroy'", "do = 'drive', value = [0, 3]",
                             "do = 'set', values = {position = [50, 0]}", "do = 'set', values = {mass = 0.01}"}) {
    CAPTURE(action);
    Play play(stage(block({-3, -0.5}, {3, 0.5}, "name = 'raft', mass = 30"), {0, standing + 0.5},
                    fmt::format("{{at = 400, target = 'hero', {}}}", action)) +
              "area = [{shape = 'box', size = [20, 8], position = [0, -4], fluid_density = 30, drag = 9}]\n");
    REQUIRE(play.to(400)("raft.awake") == 0);
    CHECK(0.5 - play.to(900)("raft.y") == Approx(30.0 / 180).epsilon(0.02));
  }
}

TEST_CASE("A squeezed character stays out of what is static") {
  const Viewpoint view = each_viewpoint();
  Play press(stage(level_ground + block({-3, 2}, {3, 3}, "type = 'kinematic', velocity = [0, -1]"), {0, standing}),
             view);
  CHECK(span_of(press, "hero.y", 240).x > 0.9);
  Play vice(
      stage(level_ground + block({1, 0}, {1.1, 9}) + block({-2, 0}, {-1, 9}, "type = 'kinematic', velocity = [1, 0]"),
            {0, standing}),
      view);
  CHECK(span_of(vice, "hero.x", 240).y < 0.65);
}

TEST_CASE("A character is crushed only once it has no room") {
  const Viewpoint view = each_viewpoint();
  const auto first_crushed = [&](const std::string& bodies) {
    Play play(stage(level_ground + bodies, {0, standing}), view);
    while (play("hero.crushed") == 0 && play.until(120)) continue;
    return play.frame();
  };
  // Each first meets it after 60 frames.
  const std::string press = block({-3, 2.815}, {3, 4}, "type = 'kinematic', velocity = [0, -1]");
  const std::string ram = block({-3, 0}, {-1.35, 9}, "type = 'kinematic', velocity = [1, 0]");
  CHECK(static_cast<double>(first_crushed(press)) == within(3, 64));
  CHECK(static_cast<double>(first_crushed(ram + block({0.85, 0}, {2, 9}))) == within(3, 93));
  CHECK(first_crushed(ram) == 120);
  CHECK(first_crushed(replace_all(press, "type", "one_way = true, type")) == 120);
}

TEST_CASE("A character that starts in overlap comes out by the short way") {
  const Viewpoint view = each_viewpoint();
  for (const std::string& ground : flat_grounds()) {
    if (ground.find("one_way") != std::string::npos) continue;
    CAPTURE(view.units, view.substeps, ground.substr(0, 90));
    Play play(stage(ground, {0.1, 0.3}), view);
    CHECK(play.to(30)("hero.y") == within(0.005, standing));
    CHECK(play("hero.x") == within(0.4, 0.1));
  }
  CHECK(Play(stage(level_ground, {0, -30}), view).to(5)("hero.y") == within(0.005, standing));
}

TEST_CASE("Bodies and other characters can't pass through a character") {
  const Viewpoint view = each_viewpoint();
  Play shot(
      stage(level_ground + "{name = 'ball', shape = 'circle', radius = 0.1, position = [-5, 1], velocity = [90, 0]},\n",
            {0, standing}),
      view);
  CHECK(span_of(shot, "ball.x", 30).y < -0.4);
  Play pair("body = [\n" + level_ground +
                "]\ncharacter = [{name = 'hero', position = [0, 0.915]}, {name = 'other', position = [3, 0.915]}]\n"
                "action = [\n" +
                order("walk", 30) + "{do = 'walk', target = 'other', value = -30}]\n",
            view);
  CHECK(pair.to(60)("other.x") - pair("hero.x") == within(0.005, 0.715));
}

TEST_CASE("A jump reaches the height that its speed gives, and waits for the ground") {
  Play play(stage(level_ground, {0, 2}, order("jump", 6)), each_viewpoint());
  CHECK(span_of(play, "hero.y", 25).y < 2);
  // Semi-implicit Euler loses half a step's travel.
  CHECK(span_of(play, "hero.y", 90).y == within(0.005, standing + 36 / (2 * 9.81) - 6.0 / 120));
}

TEST_CASE("A character grows with its feet in place, on every kind of ground") {
  const Viewpoint view = each_viewpoint();
  for (const std::string& ground : flat_grounds()) {
    CAPTURE(view.units, view.substeps, ground.substr(0, 90));
    Play play(
        stage(ground, {0.1, 1}, "{at = 30, do = 'set', target = 'hero', values = {length = 3.1, radius = 0.5}},\n"),
        view);
    CHECK(play.to(31)("hero.y") == within(0.003, 0.015 + 0.5 + 3.1 / 2));
    CHECK(play("hero.x") == within(1e-3, 0.1));
    CHECK(play("hero.grounded") == 1);
  }
}

TEST_CASE("A character in a low tunnel grows up to the roof, and to its full height outside") {
  Play play(
      stage(level_ground + block({-2, 1.2}, {2, 1.3}), {-4, standing},
            "{do = 'set', target = 'hero', values = {length = 0.2}},\n" + order("walk", 4, 10) + order("walk", 0, 70) +
                "{at = 80, do = 'set', target = 'hero', values = {length = 1.1}},\n" + order("walk", 4, 100)),
      each_viewpoint());
  CHECK(play.to(90)("hero.y") == within(0.002, 0.6));
  CHECK(play.to(160)("hero.x") == within(0.01, 4));
  CHECK(play("hero.y") == within(0.002, standing));
}

TEST_CASE("A character on a slope, or against a wall, can still grow wider") {
  const std::string widen = "{at = 40, do = 'set', target = 'hero', values = {radius = 0.6}},\n";
  Play sloped(stage("{type = 'static', shape = 'plane', angle = 0.6},\n", {0, 1.2}, widen), each_viewpoint());
  const Vec foot = sloped.to(50).position("hero") - Vec{0, 0.55};
  CHECK(dot(foot, Pose::at({}, 0.6).turn({0, 1})) == within(0.003, 0.615));
  Play walled(stage(level_ground + block({0.365, 0}, {0.4, 5}), {0, standing}, widen));
  CHECK(walled.to(50)("hero.x") == within(0.003, -0.25));
  CHECK(walled("hero.y") == within(0.003, standing + 0.25));
}

}  // namespace restep
