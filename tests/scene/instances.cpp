#include <cmath>
#include <string>
#include <vector>

#include "scene/load/load.hpp"
#include "scene/write/flat_document.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"
#include "support/random_scene.hpp"

namespace restep {
namespace {

// `holder` may place "part.toml" and "inner.toml".
ScenePtr holding(const std::string& holder, const std::string& part, const std::string& inner = "",
                 const Strings& overrides = {}) {
  return load_scene({.files = {{"a.toml", holder}, {"part.toml", part}, {"inner.toml", inner}}, .overrides = overrides},
                    {});
}

// The lines of a random scene that an instance ignores, and its holder must therefore give.
std::string settings_in(const std::string& scene) {
  std::string settings;
  for (const std::string& line : split(scene, '\n')) {
    for (const char* key : {"frames =", "solver =", "seed =", "inputs =", "stop_when ="}) {
      if (line.starts_with(key)) settings += line + "\n";
    }
  }
  return settings;
}

void check_passes(const ScenePtr& scene) {
  const ScenePtr flat = load_scene({.files = {{"flat.toml", scene_toml(flat_document(*scene))}}}, {});
  Session session(scene);
  Session written_out(flat);
  for (; !session.at_end(); session.advance()) written_out.advance();
  CHECK(written_out.digest() == session.digest());
  for (const Failure& failure : session.judgement().failures) FAIL_CHECK(failure.diagnostic.message);
  CHECK(session.judgement().passed > 0);
}

}  // namespace

TEST_CASE("A random scene, as an instance at the origin, moves exactly as it does alone") {
  const int seed = GENERATE(range(0, seed_count(12)));
  CAPTURE(seed);
  const std::string text = random_scene(seed);
  Session alone(scene_from(text));
  Session placed(holding(settings_in(text) + "instance = [{file = 'part.toml', name = 'the part'}]", text));
  for (; !alone.at_end(); alone.advance(), placed.advance()) {
    const std::vector<BodyState>& states = alone.frame().states;
    REQUIRE(placed.frame().states.size() == states.size());
    REQUIRE(placed.frame().events.size() == alone.frame().events.size());
    for (std::size_t i = 0; i < states.size(); ++i) REQUIRE(placed.frame().states[i].values == states[i].values);
  }
  CHECK(placed.judgement().failures.size() == alone.judgement().failures.size());
}

TEST_CASE("A random scene, moved and turned, starts where it should") {
  const int seed = GENERATE(range(0, seed_count(12)));
  CAPTURE(seed);
  Dice dice(seed);
  const double angle = dice.between(-3, 3);
  const Pose pose{.origin = dice.point(20), .x_axis = {std::cos(angle), std::sin(angle)}};
  const std::string text = random_scene(seed);
  const ScenePtr alone = scene_from(text);
  const ScenePtr placed =
      holding(settings_in(text) + fmt::format("instance = [{{file = 'part.toml', position = [{}, {}], angle = {}}}]",
                                              pose.origin.x, pose.origin.y, angle),
              text);
  const auto is_near = [](Vec a, Vec b) { return length(a - b) < 1e-9; };
  for (std::size_t i = 0; i < alone->bodies.size(); ++i) {
    const Body& own = alone->bodies[i].body;
    const Body& moved = placed->bodies.at(i).body;
    CHECK((is_near(moved.position, pose.to_world(own.position)) && is_near(moved.velocity, pose.turn(own.velocity))));
    CHECK(moved.angle == within(1e-9, own.angle + angle));
  }
  CHECK(is_near(placed->areas.at(0).spec.position, pose.to_world(alone->areas[0].spec.position)));
  CHECK(is_near(placed->queries.at(0).search.origin, pose.to_world(alone->queries[0].search.origin)));
}

TEST_CASE("Joints to the world, actions and queries turn with their instance, placed or spawned") {
  const std::string parts =
      R"(body = [{name = "b{i}", repeat = 6, shape = "circle", radius = 0.1, mass = 1, position = ["3 * i + 1", -1], velocity = [1, 0.5]}]
joint = [{type = "distance", b = "b0"}, {type = "prismatic", b = "b1"}, {type = "revolute", b = "b2", anchor_b = [-7, 1]},
         {type = "motor", b = "b3", linear_offset = [10, 0], angular_offset = 0.3, max_force = 50, max_torque = 9},
         {type = "mouse", b = "b4", target = [13, 0], max_force = 50}, {type = "wheel", b = "b5", axis = [1, 1], reference_angle = 0}]
)";
  const std::string script = R"(action = [{from = 0, do = "force", target = "b1", value = ["9 * t", 2]}]
query = [{name = "q", type = "ray", origin = ["b1.x", "b1.y"], direction = [-1, 0], distance = 9}]
probes.seen = "q.count")";
  const bool is_spawned = GENERATE(false, true);
  const std::string text = is_spawned ? parts : parts + script;
  const char* keys = "{file = 'part.toml', name = 'p', position = [5, 7], angle = 'pi / 2'}";
  Session alone(scene_from(text));
  Session placed(holding(
      "world.gravity = [9.81, 0]\n" +
          (is_spawned
               ? fmt::format(
                     "body = [{{type = 'static', position = [99, 0]}}]\naction = [{{do = 'spawn', instance = {}}}]",
                     keys)
               : fmt::format("instance = [{}]", keys)),
      text));
  for (; alone.number() < 30; alone.advance()) placed.advance();
  for (std::size_t i = 0; i < 6; ++i) {
    CAPTURE(i);
    const auto& own = alone.frame().states[i].values;
    const auto& moved = placed.frame().states[is_spawned ? i + 1 : i].values;
    CHECK(moved[BodyState::x] == within(1e-3, 5 - own[BodyState::y]));
    CHECK(moved[BodyState::y] == within(1e-3, 7 + own[BodyState::x]));
    CHECK(moved[BodyState::angle] == within(1e-3, own[BodyState::angle] + pi / 2));
  }
  CHECK(placed.frame().probes == alone.frame().probes);
}

TEST_CASE("A name means the file's own, or else the outer scene's, at any depth") {
  const char* inner = R"toml(params = {size = 1, sizes = [1, 2]}
vars.hits = 0
marker.home.position = [1, 0]
material.rubber.friction = "size"
body = [{name = "wheel", tags = "round", repeat = 2, type = "static", shape = "circle", radius = "size * sizes[i]", material = "rubber", position = ["marker.home.x", "lift"]}]
action = [{at = "(size / 60)s", do = "assign", target = "#round", values = {hits = "hits + sizes[n]"}}]
expect = [{that = "hits == 2 && count('wheel*') == 2 && ground.x == 0 && wheel_1.x == marker.home.x"}])toml";
  const char* part = R"toml(params.grip = 1
instance = [{file = "inner.toml", name = "axle", position = [10, 0], params = {size = "grip"}}]
probes.reach = "axle_wheel_0.x")toml";
  const ScenePtr scene = holding(R"toml(frames = 9
params = {size = 9, lift = 4}
material.rubber.friction = 0.1
instance = [{file = "part.toml", name = "car", repeat = 2, position = ["100 * i", 0], params.grip = "1 + i"}]
body = [{name = "ground", type = "static"}, {name = "wheel_0", tags = "round", type = "static"}]
expect = [{that = "car_1_reach == 111 && car_0_axle_wheel_0.y == 4 && count('#round') == 5 && count('#car_1') == 2"}])toml",
                                 part, inner, {"instance.car_0_axle.params.size=3", "vars.car_0_axle_hits=0"});
  check_passes(scene);
  CHECK(scene->bodies[1].colliders[0].shape.radius == 6);
  CHECK(surface_of(scene->bodies[2].colliders[0], *scene).friction == 2);
  CHECK(scene->bodies[4].body.name == "ground");
}

TEST_CASE("A spawned instance is spawned whole, each time") {
  check_passes(holding(R"toml(frames = 9
world.gravity = [0, 0]
body = [{type = "static"}]
action = [{repeat = 2, at = [1, 2], do = "spawn", instance = {file = "part.toml", name = "p{i}_{n}", position = ["random(0, 9)", "9 * n + 30 * i"], params.gap = "1 + i"}}]
expect = [{that = "count('#p1_1') == 3 && near(p1_1_b_1.x - p1_1_b_0.x, 2, 1e-5) && p1_1_b_0.y == 39"}])toml",
                       R"(params.gap = 0
body = [{name = "b", repeat = 2, position = ["gap * i", 0], collider = [{repeat = 2, shape = "circle", radius = "0.1 + j / 9"}]}]
joint = [{type = "fixed", a = "b_0", b = "b_1"}])"));
}

TEST_CASE("A list of heights or points may be a formula") {
  const ScenePtr scene =
      scene_from(R"(body = [{type = "static", shape = "heightfield", width = 9, heights = {count = 3, each = "i * i"}},
{repeat = 2, type = "static", shape = "polyline", points = {count = "2 + i", each = ["j", "i"]}}])");
  CHECK(scene->bodies[0].colliders[0].shape.heights == std::vector<double>{0, 1, 4});
  CHECK(scene->bodies[2].colliders[0].shape.points == Points{{0, 1}, {1, 1}, {2, 1}});
}

TEST_CASE("A mistake in an instance is refused with both of its places") {
  struct Row {
    std::string instances, part, words;
  };
  const std::string ball = "body = [{name = 'b', mass = 1}]\n";
  const std::vector<Row> rows{
      {"{file = 'part.toml'}", "instance = [{file = 'a.toml'}]", "part.toml:1:21: error: instances form a cycle"},
      {"{file = 'part.toml', params.sise = 1}", ball + "params.size = 1", "no param `sise`; did you mean `size`?"},
      {"{file = 'part.toml', name = 'x'}, {file = 'part.toml', name = 'x'}", ball, "the name `x` is used twice"},
      {"{file = 'part.toml', name = 'x'}, {file = 'part.toml', name = 'x_a'}",
       "body = [{name = 'a_b', mass = 1}, {name = 'b', mass = 1}]",
       "`x_a_b` is used twice (in the instance `x_a` at a.toml:1)"},
      {"{file = 'part.toml', name = 'x'}", ball + "expect = [{that = 'c.x'}]",
       "part.toml:2:20: error: nothing in the scene is named `c`"},
      {"{file = 'part.toml'}", ball + "world.units_per_meter = 16", "must have the scene's units"},
      {"{file = 'part.toml'}", ball + "expcet = [{that = '0'}]", "did you mean `expect`?"},
      {"{file = 'part.toml', angle = 1}", ball + "query = [{type = 'overlap_point', origin = ['b.x', 0]}]",
       "can't be turned"},
      {"{file = 'part.toml', name = 'x'}, {file = 'part.toml', name = 'x_a'}",
       "marker = {a_b.position = [0, 0], b.position = [1, 0]}", "the marker's name `x_a_b` is used twice"},
      {"{file = 'part.toml'}", "", "`part.toml` has nothing to place"},
      {"{file = 'part.toml', repeat = 1e7}", ball, "more than the limit"},
  };
  for (const Row& row : rows) {
    const std::string error = error_of([&] { holding("instance = [" + row.instances + "]", row.part); });
    CAPTURE(row.words, error);
    CHECK(error.find(row.words) != std::string::npos);
  }
}

TEST_CASE("An instance's expectation is judged, unless it is left out") {
  for (const bool expects : {true, false}) {
    Session session(holding(fmt::format("frames = 1\ninstance = [{{file = 'part.toml', expect = {}}}]", expects),
                            "body = [{name = 'b', mass = 1}]\nexpect = [{that = 'b.y > 0'}]"));
    session.advance();
    CHECK(session.judgement().failures.size() == (expects ? 1 : 0));
  }
}

}  // namespace restep
