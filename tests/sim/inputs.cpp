#include "driver/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "scene/describe/changes.hpp"
#include "scene/load/load.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

constexpr const char* two_inputs = R"(frames = 50
body = [{name = "ball", shape = "circle", radius = 1}]
input = {move = {values = [0, -1, 1]}, throttle = {range = [0.25, 1]}}
)";

ScenePtr with_log(const std::string& log) {
  return load_scene(
      SceneSources{.files = {{"a.toml", std::string("inputs = 'play.csv'\n") + two_inputs}, {"play.csv", log}}}, {});
}

ExpectationResults results_of(const std::string& keys) {
  Session simulation(scene_from(two_inputs + keys));
  while (!simulation.at_end()) simulation.advance();
  return simulation.judgement();
}

}  // namespace

TEST_CASE("A log's row holds until the next, however the log was saved") {
  const std::string log = GENERATE(values<std::string>({
      "frame,move,throttle\n6,1,0.5\n30,-1,1\n",
      "frame,move,throttle\n６,1,０．５\n30,(1),1\n31,1-,1\n",
      "A play\n\nThrottle;Note;MOVE;Time (s)\n1;;\u22121;0,5\n;;;\n0,5;go;TRUE;0,1\n0,5;go;1;0,1\n",
      "{\"frame\":6,\"move\":1,\"throttle\":0.5}\n{\"frame\":30,\"move\":-1,\"throttle\":1}\n",
  }));
  Session simulation(with_log(log));
  for (; !simulation.at_end(); simulation.advance()) {
    const FrameNumber frame = simulation.number();
    CHECK(simulation.frame().probes == (frame < 6    ? std::vector{0.0, 0.25}
                                        : frame < 30 ? std::vector{1.0, 0.5}
                                                     : std::vector{-1.0, 1.0}));
  }
}

TEST_CASE("An input that the scene's own rows leave out keeps its starting value, even a computed one") {
  Session simulation(scene_from(R"(frames = 5
params = {gear = 2}
body = [{mass = 1}]
input = {shift = {values = ["gear", 0]}, throttle = {range = ["gear / 4", 1]}, jump = {values = [0, 1]}}
inputs = [{frame = 1, jump = 1}, {frame = 3, shift = 0}])"));
  for (; !simulation.at_end(); simulation.advance()) {
    const FrameNumber frame = simulation.number();
    CHECK(simulation.frame().probes == std::vector{frame < 3 ? 2.0 : 0.0, 0.5, frame < 1 ? 0.0 : 1.0});
  }
}

TEST_CASE("A mistake in the scene's own rows is refused") {
  using Row = std::pair<std::string, std::string>;
  const Row row = GENERATE(values<Row>({
      {"[]", "`inputs` has no rows"},
      {"[{move = 1}]", "is a table with a `frame`"},
      {"[{frame = 1, mvoe = 1}]", "there is no [input.mvoe]"},
      {"[{frame = 1, move = [1]}]", "`move` must be a number"},
      {"[{frame = 1, move = 2}]", "`move` must be one of 0, -1, 1, not 2"},
  }));
  const std::string error = error_of([&] { scene_from(std::string(two_inputs) + "inputs = " + row.first); });
  CAPTURE(error);
  CHECK(error.find(row.second) != std::string::npos);
}

TEST_CASE("A mistake in a log is refused at its line") {
  using Row = std::pair<std::string, std::string>;
  const Row row = GENERATE(values<Row>({
      {"frame,move,throtle\n0,1,1\n", "play.csv:1:1: error: this log has no column for the input `throttle`"},
      {"move,throttle\n1,1\n", "play.csv:1:1: error: this header needs a `frame`"},
      {"frame,move,throttle,move\n0,1,1,1\n", "play.csv:1:21: error: columns 2 and 4"},
      {"frame,move,throttle\n0,2,1\n", "play.csv:2:3: error: `move` must be one of 0, -1, 1, not 2"},
      {"frame,move,throttle\n0,1,0.1\n", "play.csv:2:5: error: `throttle` must be from 0.25 to 1"},
      {"frame,move,throttle\n0,,1\n", "play.csv:2:3: error: this row has no value for `move`"},
      {"frame,move,throttle\n0,1,inf\n", "play.csv:2:5: error: `throttle`"},
      {"frame,move,throttle\n3,1,1\n3,0,1\n", "play.csv:3:1: error: line 2 has other values for frame 3"},
      {"time (min),move,throttle\n1,1,1\n", "play.csv:1:1: error: convert"},
      {"time [frames],move,throttle\n1,1,1\n", "play.csv:1:1: error: a `time` is in seconds"},
      {"frame;move;throttle\n1.000;1;1\n", "play.csv:2:1: error: the point in"},
      {"frame,move,throttle\n0,1,1\n#REF!,1,1\n", "play.csv:3:1: error: `frame` needs a number"},
      {"", "play.csv:1:1: error: this log has no header"},
  }));
  CHECK(error_of([&] { with_log(row.first); }).substr(0, row.second.size()) == row.second);
}

TEST_CASE("A log whose times are of another rate gets a warning") {
  CHECK(with_log("frame,time,move,throttle\n30,0.5,1,1\n")->warnings.empty());
  CHECK(with_log("frame,time,move,throttle\n30,1,1,1\n")->warnings.size() == 1);
}

TEST_CASE("A changed log is named by its first row that differs") {
  const std::string log = "frame,move,throttle\n6,1,0.5\n30,-1,1\n40,0,1\n";
  CHECK(changes_between(*with_log(log), *with_log(replace_all(log, ",1\n", ",0.75\n"))) ==
        Strings{"play.csv line 3 (frame 30): throttle 1 -> 0.75"});
  CHECK(changes_between(*with_log(log), *with_log(log + "45,0,1\n")).empty());
}

TEST_CASE("Random inputs change once in a hold on average, and don't depend on the frames before") {
  const ScenePtr scene = scene_from(std::string("inputs = 'random'\n") + two_inputs);
  for (const std::size_t input : {0U, 1U}) {
    InputPlayer player(*scene);
    int changes = 0;
    for (FrameNumber frame = 0; frame < 60'000; ++frame) {
      const double value = player.value(input, frame);
      if (frame % 500 == 0) CHECK(InputPlayer(*scene).value(input, frame) == value);
      changes += value != player.value(input, frame + 1) ? 1 : 0;
    }
    CHECK(60'000.0 / changes == within(0.8, 15));
  }
}

TEST_CASE("An assign evaluates all of its values first, and later actions see them") {
  const ExpectationResults results = results_of(R"(vars = {a = 1, b = 2, c = 0}
action = [{do = "assign", values = {a = "b", b = "a"}}, {do = "assign", values = {c = "10 * a + b"}}]
expect = [{at = 0, that = "a == 1"}, {at = 1, that = "c == 21"}])");
  CHECK(results.passed == 2);
}

TEST_CASE("A condition with `for` counts only once it has lasted that long") {
  // It is true for 10 frames after frame 5, and for 3 after frame 20.
  const std::string condition = "'(frame >= 5 && frame <= 15) || (frame >= 20 && frame <= 23)'";
  for (const int frames : {10, 11}) {
    CHECK(results_of(fmt::format("expect = [{{never = {}, for = {}}}]", condition, frames)).passed ==
          (frames == 11 ? 1U : 0U));
    CHECK(results_of(fmt::format("expect = [{{eventually = {}, for = {}}}]", condition, frames)).passed ==
          (frames == 10 ? 1U : 0U));
  }
}

TEST_CASE("When a run stops, what had begun is judged, and what was due later fails unless it is optional") {
  const bool optional = GENERATE(false, true);
  const ExpectationResults results = results_of(fmt::format(R"(stop_when = "frame == 20"
expect = [{{that = "frame == 20"}}, {{always = "frame <= 20", to = 50}}, {{that = "0", at = 21, optional = {0}}},
          {{never = "1", for = 30, optional = {0}}}, {{that = "frame < 25", at = [5, 30], optional = {0}}},
          {{eventually = "1", from = 21, optional = {0}}},
          {{eventually = "frame == 30", optional = {0}}}, {{event = "sleep", optional = {0}}}])",
                                                            optional));
  CHECK(results.passed == 2);
  CHECK(results.partly_judged == Strings{"frame <= 20"});
  CHECK(results.skipped.size() == (optional ? 4U : 0U));
  CHECK(std::ranges::count(results.failures, FailureKind::cut_short, &Failure::kind) == (optional ? 0 : 4));
  CHECK(results.failures.size() == (optional ? 2U : 6U));
}

TEST_CASE("A run that stops at frame 0 fails, whatever it expects") {
  CHECK(results_of("stop_when = '1'\nexpect = [{always = '1'}]").verdict().failed());
  CHECK(results_of("stop_when = 'frame == 1'\nexpect = [{always = '1'}]").verdict().passed());
}

TEST_CASE("An expectation that forbids contacts counts a character's touches") {
  const auto failures_of = [](const std::string& expectation) {
    Session session(scene_from(R"(frames = 120
material.steel = {}
character = [{name = "hero", tags = ["actor"], position = [0, 2]}]
action = [{at = 60, do = "jump", target = "hero", value = 2}]
body = [{name = "spikes", type = "static", shape = "box", size = [4, 1], material = "steel"},
        {name = "crate", tags = ["actor"], shape = "box", size = [1, 1], position = [9, 50]}]
expect = [{)" + expectation + "}]"));
    while (!session.at_end()) session.advance();
    return session.judgement().failures;
  };
  for (const char* sides :
       {"", "a = 'spikes',", "b = 'spikes',", "a = '#actor', b = 'spikes',", "material = 'steel',"}) {
    CAPTURE(sides);
    const std::vector<Failure> failures = failures_of(fmt::format("{} event = 'contact_begin', count = 0", sides));
    REQUIRE(failures.size() == 1);
    CHECK(failures[0].subjects == Strings{"hero", "spikes"});
    CHECK(failures[0].count == 2);  // It lands, jumps, and lands again.
    CHECK(failures_of(fmt::format("{} event = 'contact_begin', max_count = 2", sides)).empty());
    CHECK(failures_of(fmt::format("{} event = 'contact_end', count = 0", sides)).at(0).count == 1);
  }
  CHECK(failures_of("event = 'contact_begin', a = 'crate', count = 0").empty());
  CHECK(failures_of("event = 'contact_begin', a = 'spikes', where = 'event.speed > 1', count = 0").at(0).kind ==
        FailureKind::not_evaluated);
}

TEST_CASE("A list param is read by index") {
  CHECK(Play("params = {last = 'heights[2]', heights = [1, '2 * 2', 9]}\nbody = [{repeat = 3, mass = 1, position = "
             "['last', 'heights[i]']}]")
            .position("body_1") == Vec{9, 4});
}

TEST_CASE("A larger extent lets a body fall on") {
  const std::string faller = "body = [{name = 'x', mass = 1, position = [0, -9990], velocity = [0, -100]}]\n";
  CHECK(error_of([&] { Play(faller).to(60); }).find("more than 10 km away") != std::string::npos);
  CHECK(Play(faller + "world.extent = 1e6").to(60)("x.y") < -10'090);
}

TEST_CASE("A character passes through a chain from behind, and stands on its solid side") {
  const Viewpoint view = GENERATE(from_range(viewpoints));
  Play play(R"(body = [{type = 'static', shape = 'plane'},
{type = 'static', shape = 'chain', points = [[4, 2.5], [0.1, 2.5], [-4, 2.5]]}]
character = [{name = 'hero', position = [0, 0.915]}]
action = [{do = 'jump', target = 'hero', value = 8}])",
            view);
  CHECK(play.to(150)("hero.y") == within(0.005, 2.5 + 0.915));
}

}  // namespace restep
