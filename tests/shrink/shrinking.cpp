#include <string>

#include "scene/write/flat_document.hpp"
#include "shrink/edits.hpp"
#include "shrink/shrink.hpp"
#include "shrink/symptom.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

constexpr const char* floor_and_ball = R"(frames = "3s"
body = [{name = "floor", type = "static", shape = "plane"},
        {name = "ball", shape = "circle", radius = 0.25, position = [0, 1], restitution = 0.7}]
)";

ScenePtr shrunk_scene(const std::string& text, const ShrinkOptions& options = {}) {
  return scene_from(shrink(scene_from(text), options).text);
}

Failure failure_in(const ScenePtr& scene) { return find_symptom(scene, {}).value().failure; }

}  // namespace

TEST_CASE("Too many events stay too many, and too few stay as many") {
  const auto bounces = [](int count) {
    return floor_and_ball + fmt::format("expect = [{{event = 'contact_begin', a = 'ball', count = {}}}]", count);
  };
  CHECK(failure_in(shrunk_scene(bounces(3))).kind == FailureKind::too_many);
  const Failure few = failure_in(shrunk_scene(bounces(99)));
  CHECK(few.kind == FailureKind::too_few);
  CHECK(few.count == failure_in(scene_from(bounces(99))).count);
}

TEST_CASE("A coin that was counted twice is still counted twice") {
  const ScenePtr small = shrunk_scene(R"(frames = 90
vars.coins = 0
body = [{name = "ball", shape = "circle", radius = 0.25, velocity = [6, 0], gravity_scale = 0},
        {repeat = 3, type = "static", sensor = true, shape = "circle", radius = 0.3, position = ["2 + 2 * i", 0]}]
action = [{on = {event = "sensor_begin"}, do = "assign", values = {coins = "coins + 1"}},
          {on = {event = "sensor_end"}, do = "assign", values = {coins = "coins + 1"}}]
expect = [{that = "coins == 3"}])");
  CHECK(find_symptom(small, {}).value().margins.at(0).size == 3);
}

TEST_CASE("A failure of another direction or size is another failure") {
  const auto scene = [](double speed) {
    return scene_from(fmt::format(R"toml(frames = 5
body = [{{name = "ball", mass = 1, gravity_scale = 0}}]
action = [{{at = 2, do = "set", target = "ball", values = {{velocity = [{}, 0]}}}}]
expect = [{{always = "ball.mass > 0 && near(ball.vx, 0, 1)"}}])toml",
                                  speed));
  };
  const Symptom symptom = find_symptom(scene(10.5), {}).value();
  CHECK(shows_symptom(scene(12), symptom, 0) == 3);
  for (const double speed : {0.5, 2.0, 30.0, -10.5}) CHECK(!shows_symptom(scene(speed), symptom, 0));
}

TEST_CASE("Markers, and variables named like keys, are shrunk as they are run") {
  const std::string script = GENERATE("expect = [{always = 'ball.y > marker.pit.y'}]",
                                      "params.low = 'marker.pit.y'\nprobes.gap = 'ball.y - low'\nstop_when = 'ball.y < "
                                      "marker.pit.y - 9'\nexpect = [{always = 'gap > 0'}]",
                                      "action = [{when = 'ball.y < marker.pit.y', do = 'impulse', target = 'ball', "
                                      "value = [5, 0]}]\nexpect = [{always = 'ball.x < 3'}]",
                                      "vars.a = 0\naction = [{repeat = 3, at = 5, do = 'assign', values = {a = 'a + "
                                      "i'}}]\nexpect = [{always = 'a < 2'}]");
  const ScenePtr small = shrunk_scene(
      "marker = {pit = {position = [0, -1]}, unused = {position = [0, 0]}}\nbody = [{name = 'ball', mass = 1}]\n" +
      script);
  CHECK(failure_in(small).kind == FailureKind::wrong_value);
  CHECK(!small->marker_values.contains("unused.x"));
}

TEST_CASE("A late failure starts later, and keeps the joint and the input that it needs") {
  const Shrunk shrunk = shrink(scene_from(R"(frames = 300
input = {push = {values = [0, 1]}, horn = {values = [0, 1]}}
inputs = [{frame = 10, horn = 1}, {frame = 20, horn = 0}, {frame = 260, push = 1}, {frame = 265, horn = 1}]
body = [{name = "bob", shape = "circle", radius = 0.2, mass = 1, position = [0, -2]}, {name = "other", mass = 1, inertia = 1, position = [9, 0]}]
joint = [{name = "rod", type = "revolute", b = "bob", anchor = [0, 0]}, {name = "pin", type = "revolute", b = "other"}]
action = [{from = 0, do = "force", target = "bob", value = ["9 * push", 0]}]
expect = [{always = "bob.x < 0.5 || t < 4"}])"),
                               {});
  CAPTURE(shrunk.text);
  const ScenePtr small = scene_from(shrunk.text);
  CHECK(small->last_frame < 100);
  CHECK(small->ids.contains("rod"));
  CHECK(small->bodies.size() == 1);
  CHECK(small->inputs.names() == Strings{"push"});
  CHECK(small->inputs.log.size() == 1);
  CHECK(failure_in(small).kind == FailureKind::wrong_value);
}

TEST_CASE("With passes_with, the small scene passes with that setting") {
  const std::string text = R"(frames = 20
solver.continuous = false
body = [{name = "wall", type = "static", shape = "box", size = [0.1, 9], position = [5.5, 0]},
        {name = "shot", shape = "circle", radius = 0.1, velocity = [60, 0]}]
expect = [{always = "shot.x < 9"}])";
  const std::string small = shrink(scene_from(text), {.passes_with = {"solver.continuous=true"}}).text;
  CHECK(find_symptom(scene_from(small), {}));
  CHECK(!find_symptom(scene_from(replace_all(small, "continuous = false", "continuous = true")), {}));
  CHECK(error_of([&] { shrink(scene_from(text), {.passes_with = {"seed=1"}}); }).find("still fails") !=
        std::string::npos);
}

TEST_CASE("A failure of the order check is shrunk") {
  const ScenePtr small = shrunk_scene(R"(frames = 30
golden.tolerance = {position = 1e-9}
body = [{type = "static", shape = "plane"}, {repeat = 3, shape = "box", size = [1, 1], position = ["0.3 * i", "0.5 + i"]},
        {name = "far", shape = "circle", radius = 1, position = [50, 90]}])",
                                      {.check = Check::order});
  CHECK(find_symptom(small, Check::order));
  CHECK(!small->ids.contains("far"));
}

TEST_CASE("What needs a removed body goes with it") {
  const ScenePtr scene = scene_from(R"(probes = {lost = "a.x", kept = "b.x"}
body = [{name = "a", tags = ["red", "round"], mass = 1}, {name = "b", tags = "round", mass = 1}]
joint = [{name = "link", type = "revolute", a = "a", b = "b"}]
action = [{do = "destroy", target = "link"}, {do = "destroy", target = "#red"}, {do = "destroy", target = "#round"}])");
  const Node flat = flat_document(*scene);
  const ScenePtr small = load_flat(without(flat, {entries_of(flat, "body")[0]}));
  CHECK(small->joints.empty());
  CHECK(small->probes.size() == 1);
  REQUIRE(small->actions.size() == 1);
  CHECK(small->actions[0].effect.target == Strings{"#round"});
}

}  // namespace restep
