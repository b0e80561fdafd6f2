// Bad input gets a clear error at its line, and what will mislead gets a warning.

#include <algorithm>
#include <filesystem>
#include <functional>
#include <iterator>
#include <regex>
#include <string>
#include <utility>
#include <vector>

#include "base/io/files.hpp"
#include "scene/load/load.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

constexpr const char* ball_on_ground = R"(frames = 60
[[body]]
name = "ground"
type = "static"
shape = "plane"
[[body]]
name = "ball"
position = [0, 2]
shape = "circle"
radius = 0.5
)";

// The errors of loading and running the scene, or else its warnings.
std::vector<Diagnostic> diagnostics_of(const std::function<ScenePtr()>& load) {
  try {
    Session simulation(load());
    while (!simulation.at_end()) simulation.advance();
    std::vector<Diagnostic> warnings = simulation.warnings();
    std::ranges::copy(simulation.scene()->warnings, std::back_inserter(warnings));
    return warnings;
  } catch (const Error& error) {
    CHECK(error.exit == Exit::bad_input);
    return error.diagnostics;
  }
}

// A joint `j2` on the ball, beside a hinge `j1`, and a gear between the two.
const std::string geared =
    "[[joint]]\nname = 'j1'\ntype = 'revolute'\nb = 'ball'\n[[joint]]\nname = 'j2'\nb = 'ball'\n";
const std::string gear = "[[joint]]\ntype = 'gear'\njoint_a = 'j1'\njoint_b = 'j2'";

using TextAndWords = std::pair<std::string, std::string>;

}  // namespace

TEST_CASE("Each file in data/bad-input is refused as its first line says") {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(RESTEP_SOURCE_DIR "/tests/data/bad-input")) {
    const std::string path = entry.path();
    if (name_of(path).starts_with('_')) continue;
    const std::string text = read_file(path);
    std::smatch said;
    CAPTURE(path);
    REQUIRE(std::regex_search(text, said, std::regex(R"x(^# refused: line (\w+), names "(.*)")x")));
    const Diagnostic error = diagnostics_of([&] { return load_scene(path, {}, {}); }).at(0);
    CAPTURE(to_text(error));
    CHECK((!error.warning && error.path == path && error.line > 0));
    CHECK((said[1] == "any" || said[1] == std::to_string(error.line)));
    CHECK(error.message.find(said[2]) != std::string::npos);
    ++files;
  }
  CHECK(files > 30);
}

TEST_CASE("A mistake is named at its line") {
  const TextAndWords row = GENERATE(values<TextAndWords>({
      {"[[action]]\ndo = 'set'\ntarget = 'ball'\nvalues = { radius = '1 - t' }\nat = 59\nrepeat = 1\nfrom = 1",
       "not both"},
      {"[[action]]\ndo = 'set'\ntarget = 'ball'\nvalues = { friction = '0.5 - t' }\nfrom = 0",
       "at frame 31: `friction` must be 0 or more"},
      {"[[action]]\ndo = 'set'\ntarget = 'ball'\nvalues = { size = [1, 1] }", "`size` doesn't go with"},
      {"[[action]]\ndo = 'set'\ntarget = 'ball'\nvalues = { name = 'b' }", "can't change the `name`"},
      {"[[action]]\ndo = 'set'\ntarget = 'ball'\nvalues = { frictoin = 1 }", "did you mean `friction`"},
      {"[[action]]\ndo = 'walk'\ntarget = 'ball'\nvalue = 1", "a character is needed"},
      {"[[action]]\ndo = 'move_to'\ntarget = 'ball'\nangle = 1", "needs a kinematic body"},
      {"[[action]]\ndo = 'destroy'\ntarget = 'ball'\nat = 60", "only at the last frame"},
      {"[[action]]\ndo = 'destroy'\ntarget = '$a'", "needs an `on` event"},
      {"[[action]]\ndo = 'spawn'\nevery = 9\nbody = { name = 'b', shape = 'circle', radius = 1 }",
       "at frame 9: the name `b` is in use"},
      {"[[expect]]\nevent = 'contact_end'\nwhere = 'event.speed > 1'", "has no `speed`"},
      {"[[expect]]\nthat = 'ball.grounded'", "has no `grounded`"},
      {"[[expect]]\nalways = '1'\nfrom = 9\nto = 3", "is after `to`"},
      {"[[expect]]\nthat = '1'\nat = 1.5", R"x(write "1.5s")x"},
      {"[probes]\na = 'b'\nb = 'a'", "depends on itself"},
      {"[params]\na = 'b'\nb = 'a'", "depends on itself"},
      {"[[joint]]\ntype = 'spring'\nb = 'ball'", "needs `hertz` or `stiffness`"},
      {"[[joint]]\ntype = 'prismatic'\nb = 'ball'\naxis = [0, 0]", "no length"},
      {"[[area]]\nshape = 'plane'", "an area's `shape`"},
      {"[[character]]\nlayer = 'hero'", "no layer `hero`"},
      {"[[character]]\nname = 'world'", "reserved"},
      {geared + "type = 'fixed'\n" + gear, "is a fixed joint"},
      {geared + "type = 'revolute'\n" + gear, "both of its joints move `ball`"},
      {geared + "type = 'revolute'\nenabled = false\n" + gear, "`j2` is disabled"},
      {"[[joint]]\nname = 'g'\ntype = 'gear'\njoint_a = 'g'\njoint_b = 'g'", "needs two joints"},
      {"[[joint]]\nname = 'g'\ntype = 'gear'\njoint_a = 'g'\njoint_b = 'ball'", "is a gear joint"},
      {"[[joint]]\ntype = 'pulley'\nb = 'ball'\nground_a = [0, 9]\nground_b = [1, 9]\nratio = 0",
       "`ratio` must be 1e-06 or more"},
      {"[[joint]]\ntype = 'mouse'\nb = 'ball'", "needs `max_force`"},
      {"[[joint]]\ntype = 'weld'\nb = 'ball'", "did you mean `fixed`"},
      {"[[body]]\nshape = 'edge'", "did you mean `segment`"},
      {"[[body]]\nshape = 'loop'", "did you mean `chain`, with `loop = true`"},
      {"[[body]]\ntype = 'static'\nshape = 'chain'\npoints = [[0, 0], [1, 0], [1, 0.001]]",
       "points 1 and 2 of this chain coincide"},
      {"[input.a]\nvalues = [1]\nrange = [0, 1]", "not both"},
      {"[input.t]\nvalues = [1]", "the name `t` is taken"},
      {"[vars]\nfuel = 1\n[[action]]\ndo = 'assign'\nvalues = {feul = 2}", "did you mean `fuel`"},
      {"[[expect]]\nnever = 'ball.y < 0'\nfor = 61", "can't fail"},
      {"[[expect]]\nalways = 'ball.y < 0'\nfor = 6", "goes with `never`"},
      {"[params]\nh = [1, 2]\n[[body]]\nmass = 'h[2]'", "from 0 to 1"},
      {"[params]\nh = [1, 2]\n[[expect]]\nthat = 'h'", "is a list"},
      {"pieces = 65", "64 or less"},
  }));
  const Diagnostic error = diagnostics_of([&] { return scene_from(ball_on_ground + row.first); }).at(0);
  CAPTURE(to_text(error));
  CHECK((!error.warning && error.line > 10));
  CHECK(error.message.find(row.second) != std::string::npos);
}

TEST_CASE("What will mislead gets a warning") {
  const TextAndWords row = GENERATE(values<TextAndWords>({
      {"[[body]]\nname = 'b'\nposition = [3, 2]\nmass = 500\n[[joint]]\ntype = 'rope'\na = 'ball'\nb = 'b'",
       "mass ratio"},
      {"velocity = [0, 200]", "raise `substeps`"},
      {"[[action]]\ndo = 'destroy'\ntarget = 'ball'\nwhen = 't > 9'", "never fired"},
  }));
  const Diagnostic warning = diagnostics_of([&] { return scene_from(ball_on_ground + row.first); }).at(0);
  CAPTURE(to_text(warning));
  CHECK((warning.warning && warning.line > 0));
  CHECK(warning.message.find(row.second) != std::string::npos);
}

TEST_CASE("Sizes that look like pixels get a warning") {
  CHECK(scene_from("body = [{shape = 'box', size = [32, 32]}]")->warnings.at(0).message.find("look like pixels") !=
        std::string::npos);
}

TEST_CASE("An expectation that can't fail is refused through colliders, folds, conditions and schedules") {
  const TextAndWords row = GENERATE(values<TextAndWords>({
      {"event = 'sleep', a = 'hull', count = 0", "name the body"},
      {"event = 'break', a = 'hull', count = 0", "name the body"},
      {"event = 'destroy', a = 'hull', count = 0", "name the body"},
      {"event = 'contact_begin', a = 'hull', b = 'boat', count = 0", "nothing meets itself"},
      {"event = 'query_hit', from = 10, count = 0", "doesn't run in the frames"},
      {R"x(event = 'wake', count = 0, where = 'touching("boat", "zone")')x", "is a sensor"},
      {R"x(always = 'sum("zone", touching("it", "boat")) == 0')x", "is a sensor"},
      {"always = 'it.contacts == 0', each = ['zone', 'z*']", "is a sensor"},
  }));
  const std::string scene = R"(
body = [{name = "boat", break_speed = 9, collider = [{name = "hull", shape = "circle", radius = 1}]},
        {name = "zone", type = "static", shape = "circle", radius = 1, sensor = true}]
query = [{type = "overlap_point", origin = [0, 0], at = 5}]
action = [{do = "destroy", target = "boat", at = 50}]
)";
  CAPTURE(row.first);
  CHECK(error_of([&] { scene_from(scene + "expect = [{" + row.first + "}]"); }).find(row.second) != std::string::npos);
}

}  // namespace restep
