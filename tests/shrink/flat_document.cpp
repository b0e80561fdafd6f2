#include "scene/write/flat_document.hpp"

#include <algorithm>
#include <string>

#include "check/scene_files.hpp"
#include "importers/level.hpp"
#include "scene/load/load.hpp"
#include "shrink/edits.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"
#include "support/random_scene.hpp"

namespace restep {
namespace {

// The digest, and how the expectations came out.
std::string outcome_of(const ScenePtr& scene, FrameNumber last) {
  Session session(scene, RunOptions{.last_frame = last});
  while (!session.at_end()) session.advance();
  const ExpectationResults results = session.judgement();
  return fmt::format("{} {} {}", hex(session.digest()), results.passed, results.failures.size());
}

void check_same_run(const ScenePtr& scene, FrameNumber last) {
  last = std::min(last, scene->last_frame);
  const Node flat = flat_document(*scene);
  CHECK(outcome_of(load_flat(flat), last) == outcome_of(scene, last));
}

}  // namespace

TEST_CASE("Each gallery scene, written out, gives the same run") {
  const Strings paths = find_scenes({RESTEP_SOURCE_DIR "/scenes"});
  CHECK(paths.size() > 50);
  for (const std::string& path : paths) {
    CAPTURE(path);
    const ScenePtr scene = load_scene(path, {}, read_level);
    if (can(*scene, Ability::edit)) check_same_run(scene, 60);
  }
}

TEST_CASE("A random scene, written out, gives the same run in any units") {
  const int seed = GENERATE(range(0, seed_count(16)));
  CAPTURE(seed);
  const Viewpoint pixels{.units = 37.5, .up = -1};
  check_same_run(scene_from(seed % 2 == 0 ? random_scene(seed) : pixels.rewrite(random_scene(seed))), limit::frames);
}

TEST_CASE("All of the language is written out") {
  const char* text = R"toml(frames = 20
seed = 5
inputs = [{frame = "start", push = 1}]
input.push.values = [0, 1]
params = {start = 3, sizes = [0.2, 0.3]}
vars = {a = 0, name = 0}
marker.pit.position = [0, -1]
probes.depth = "marker.pit.y - `odd {{one}}`.y"
stop_when = "depth > 50"
template.drop = {mass = "1 + i", collider = [{repeat = 2, shape = "circle", radius = "random(0.1, 0.3)", offset = ["sizes[j]", 0]}]}
body = [
  {name = "odd {{one}}", shape = "circle", radius = 0.5},
  {repeat = [2, "1 + i"], shape = "box", size = ["random(0.5, 1)", 1], position = ["3 + 2 * i", "3 * j"]},
]
query = [{repeat = 2, type = "overlap_point", origin = ["i + random(0, t)", 0], every = "0.05s"}]
action = [
  {repeat = 3, at = "2 + i", do = "assign", values = {a = "a + i + push", name = "name + i + random(0, 1)"}},
  {repeat = 2, at = "4 + i", do = "spawn", body = {template = "drop", name = "drop", position = ["20 + 9 * i", "n"]}},
  {repeat = 2, every = 9, do = "spawn", body = {name = "dot_{i}_{n}", mass = 1, bullet = "2 * i", velocity = ["random(0, 1)", 0]}},
  {name = "kick", repeat = 2, from = 1, do = "impulse", target = "body_{i}", value = ["random(0, 1)", 0], when = "body_{i}.y < 9"},
]
expect = [{repeat = 2, name = "copy {i}", never = "body_{i}.x > 4 + i", for = "0.1s"}, {that = "drop_1.x > 25"}])toml";
  const Strings overrides =
      GENERATE(Strings{}, Strings{"action.kick_1.value=[9, 9]", "params.sizes[1]=0.9", "frames=12"});
  check_same_run(load_scene({.files = {{"a.toml", text}}, .overrides = overrides}, {}), limit::frames);
}

}  // namespace restep
