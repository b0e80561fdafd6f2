#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

using enum EventType;

const std::string slab = "{name = 'floor', type = 'static', shape = 'box', size = [20, 1], position = [0, -0.5]},\n";
const std::string crate = "{name = 'crate', shape = 'box', size = [1, 1], position = [0, 0.515]},\n";
constexpr FrameNumber asleep_by = 60;

std::string scene_of(const std::string& bodies, const std::string& actions = "") {
  return "body = [\n" + bodies + "]\naction = [\n" + actions + "]\n";
}

std::string setting(const std::string& target, const std::string& values, FrameNumber at = asleep_by) {
  return fmt::format("{{at = {}, do = 'set', target = '{}', values = {{{}}}}},\n", at, target, values);
}

}  // namespace

TEST_CASE("A change that leaves two things touching gives no begin and no end") {
  const std::vector<std::pair<std::string, std::string>> changes{
      {"crate", "size = [2, 1]"},
      {"crate", "shape = 'circle', radius = 0.51"},
      {"crate", "shape = 'capsule', radius = 0.3, length = 0.42"},
      {"crate", "size = [2, 1], awake = false"},
      {"crate", "friction = 0, density = 5"},
      {"crate", "category = 4"},
      {"crate", "position = [3, 0.515]"},
      {"crate", "fixed_rotation = true"},
      {"crate", "type = 'dynamic', enabled = true"},
      {"floor", "type = 'kinematic'"},
      {"floor", "one_way = true"},
      {"floor", "size = [9, 1]"},
      {"floor", "shape = 'heightfield', width = 9, heights = [0.5, 0.5, 0.5]"}};
  for (const auto& [target, values] : changes) {
    CAPTURE(target, values);
    Play play(scene_of(slab + crate, setting(target, values)));
    CHECK(play.to(90).frames_of(contact_begin, "crate") == Frames{1});
    CHECK(play.frames_of(contact_end, "crate").empty());
    CHECK(play("crate.contacts") == 1);
  }
}

TEST_CASE("A sleeper wakes and falls when what holds it goes, however it goes") {
  for (const std::string& action :
       {setting("floor", "position = [0, -9]"), setting("floor", "enabled = false"), setting("floor", "sensor = true"),
        setting("floor", "mask = 0"), setting("floor", "size = [20, 0.1]"), setting("floor", "offset = [30, 0]"),
        setting("floor", "type = 'dynamic'"), setting("floor", "type = 'kinematic', velocity = [0, -3]"),
        std::string("{at = 60, do = 'destroy', target = 'floor'}")}) {
    CAPTURE(action);
    Play play(scene_of(slab + crate, action));
    CHECK(play.to(70).frames_of(wake, "crate") == Frames{asleep_by + 1});
    CHECK(play("crate.y") < 0.4);
  }
}

TEST_CASE("A sleeper wakes when the ground under it becomes a conveyor, or gravity changes") {
  for (const std::string& action : {setting("floor", "surface_speed = 2"), setting("world", "gravity = [9, -1]")}) {
    CAPTURE(action);
    CHECK(Play(scene_of(slab + crate, action)).to(120)("crate.x") > 1);
  }
}

TEST_CASE("A sleeper's contacts end when it is moved away asleep, and begin where it is put") {
  Play play(scene_of(slab + crate, setting("crate", "position = [0, 0.6], awake = false") +
                                       setting("crate", "position = [5, 0.515], awake = false", 70)));
  CHECK(play.to(80).frames_of(contact_end, "crate") == Frames{61});
  CHECK(play.frames_of(contact_begin, "crate") == Frames{1, 71});
  CHECK(play.frames_of(wake, "crate").empty());
}

TEST_CASE("What touches from the start begins in frame 1, asleep or not") {
  Play play(scene_of(slab + replace_all(crate, "shape", "awake = false, shape")));
  CHECK(play.to(5).frames_of(contact_begin, "crate") == Frames{1});
  CHECK(play("crate.contacts") == 1);
  CHECK(play("crate.awake") == 0);
}

TEST_CASE("A stack that starts asleep keeps its contacts as it wakes") {
  Play play(scene_of(slab + "{name = 'box{i}', repeat = 4, awake = false, shape = 'box', size = [1, 1], "
                            "position = [0, '0.51 + 1.01 * i']},\n",
                     setting("box3", "awake = true", 5)));
  CHECK(play.to(30).frames_of(contact_begin, "box1") == Frames{1, 1});
  CHECK(play("box0.awake") == 1);
  for (const char* name : {"box0", "box2"}) CHECK(play.frames_of(contact_end, name).empty());
}

TEST_CASE("A disabled body keeps its pose and velocity, and touches nothing") {
  Play play(scene_of(slab + crate, setting("crate", "velocity = [3, 0], enabled = false") +
                                       "{at = 65, do = 'impulse', target = 'crate', value = [9, 9]},\n" +
                                       setting("crate", "enabled = true", 100)));
  CHECK(play.to(100)("crate.x") == within(1e-3, 0));
  CHECK(play("crate.vx") == 3);
  CHECK(play.to(110).frames_of(contact_end, "crate") == Frames{61});
  CHECK(play.frames_of(contact_begin, "crate") == Frames{1, 101});
}

TEST_CASE("A sensor sees a sleeper come and go without waking it") {
  const std::string eye =
      "{name = 'eye', type = 'kinematic', sensor = true, shape = 'circle', radius = 0.5, position = [5, 0.5]},\n";
  Play play(scene_of(slab + crate + eye, setting("eye", "position = [0, 0.5]") + setting("eye", "radius = 0.7", 65) +
                                             setting("eye", "enabled = false", 70) +
                                             setting("eye", "enabled = true", 75) +
                                             "{at = 80, do = 'destroy', target = 'eye'}"));
  CHECK(play.to(90).frames_of(sensor_begin, "eye") == Frames{61, 76});
  CHECK(play.frames_of(sensor_end, "eye") == Frames{71, 81});
  CHECK(play.frames_of(wake, "crate").empty());
}

TEST_CASE("A crossing within one step gives a begin and an end, whichever of the two moves") {
  for (const Viewpoint& view : viewpoints) {
    for (const bool sensor_moves : {false, true}) {
      Play play(scene_of(fmt::format("{{name = 'a', type = 'kinematic', shape = 'circle', radius = 0.05, sensor = {}, "
                                     "position = [-0.7, 0], velocity = [100, 0]}},\n"
                                     "{{type = 'kinematic', shape = 'box', size = [0.05, 2], sensor = {}}},\n",
                                     sensor_moves, !sensor_moves)),
                view);
      CHECK(play.to(3).frames_of(sensor_begin, "a") == Frames{1});
      CHECK(play.frames_of(sensor_end, "a") == Frames{1});
    }
  }
}

TEST_CASE("A begin has the point, normal, speed and impulse of the impact, from every viewpoint") {
  for (const Viewpoint& view : viewpoints) {
    Play play(scene_of(slab + "{shape = 'circle', radius = 0.5, mass = 2, restitution = 0.5, gravity_scale = 0, "
                              "position = [3, 1.25], velocity = [0, -30]},\n"),
              view);
    const Event begin = play.to(2).simulation().frame().events.at(0);
    const std::array<double, 6> wanted{3, 0, 0, 1, 30, 2 * 45};
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::string& name = number_names(contact_begin)[i];
      CAPTURE(view.units, view.substeps, name);
      CHECK(view.read(name, begin.numbers[i]) == within(0.01, wanted[i]));
    }
  }
}

TEST_CASE("Terrain, one-way colliders and conveyors know which way is up") {
  for (const Viewpoint& view : viewpoints) {
    for (const char* ground : {"shape = 'plane'", "shape = 'heightfield', width = 20, heights = [0, 0, 0, 0]",
                               "shape = 'segment', one_way = true, points = [[-9, 0], [9, 0]]"}) {
      CAPTURE(view.units, view.substeps, ground);
      Play play(scene_of(fmt::format("{{type = 'static', surface_speed = 2, {}}},\n", ground) + crate), view);
      CHECK(play.to(120)("crate.vx") == within(1e-3, 2));
      CHECK(play("crate.y") == within(0.005, 0.515));
      CHECK(play.frames_of(contact_begin, "crate") == Frames{1});
    }
  }
}

TEST_CASE("Every shape jumps up through a one-way collider unreported, and lands on it") {
  for (const Viewpoint& view : viewpoints) {
    for (const char* shape :
         {"shape = 'box', size = [1, 1]", "shape = 'circle', radius = 0.5",
          "shape = 'capsule', radius = 0.2, length = 0.6",
          "shape = 'polygon', points = [[-0.5, -0.5], [0.5, -0.5], [0.1, 0], [0.5, 0.5], [-0.5, 0.5]]"}) {
      CAPTURE(view.units, view.substeps, shape);
      Play play(
          scene_of("{type = 'static', one_way = true, shape = 'polyline', points = [[-3, 0], [0, 0], [3, 0]]},\n" +
                   fmt::format("{{name = 'a', fixed_rotation = true, position = [0, -1], velocity = [0, 7], {}}},\n",
                               shape)),
          view);
      CHECK(play.to(45).frames_of(contact_begin, "a").empty());
      CHECK(play.to(120)("a.y") == within(0.02, 0.51));
    }
  }
}

TEST_CASE("A weak push or a slow platform doesn't fall asleep") {
  Play play(
      scene_of("{name = 'dust', shape = 'circle', radius = 1, mass = 1, gravity_scale = 0, force = [0.001, 0]},\n"
               "{name = 'lift', type = 'kinematic', shape = 'circle', radius = 1, position = [9, 0], velocity = [0, "
               "0.001]},\n"));
  CHECK(play.to(120)("dust.vx") == Approx(0.002));
  CHECK(play("lift.y") == Approx(0.002));
}

TEST_CASE("A joint that is slackened in mid-run keeps none of its old pull") {
  const std::vector<std::pair<std::string, std::string>> changes{
      {"type = 'distance'", "max_length = 50"},
      {"type = 'rope'", "length = 50"},
      {"type = 'spring', hertz = 9, damping_ratio = 1", "hertz = 0"},
      {"type = 'spring', stiffness = 9000, damping = 90", "stiffness = 0, damping = 0"},
      {"type = 'prismatic', axis = [0, 1], max_motor_force = 90", "max_motor_force = 0"},
      {"type = 'prismatic', axis = [0, 1], limits = [0, 0]", "limits = [-50, 50]"},
      {"type = 'wheel'", "hertz = 0"},
      {"type = 'friction', max_force = 90", "max_force = 0"}};
  for (const auto& [keys, values] : changes) {
    CAPTURE(keys, values);
    Play play(
        scene_of("{name = 'bob', shape = 'circle', radius = 0.5, position = [0, -2]},\n", setting("link", values)) +
        "joint = [{name = 'link', b = 'bob', " + keys + "}]");
    CHECK(play.to(asleep_by + 60)("bob.vy") == within(0.01, -9.81));
    CHECK(play("link.force") == 0);
  }
}

TEST_CASE("A body moved by move_to arrives with its rider, and then stands still") {
  for (const Viewpoint& view : viewpoints) {
    Play play(scene_of(replace_all(slab, "static", "kinematic") + crate,
                       "{at = 60, do = 'move_to', target = 'floor', position = [0, -0.49]},\n"),
              view);
    CHECK(play.to(61)("floor.y") == within(1e-5, -0.49));
    CHECK(play("crate.y") == within(0.002, 0.525));
    CHECK(play.to(90)("floor.y") == within(1e-5, -0.49));
  }
}

}  // namespace restep
