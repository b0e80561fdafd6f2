#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "check/scene_files.hpp"
#include "importers/level.hpp"
#include "scene/load/compiled_action.hpp"
#include "scene/load/load.hpp"
#include "scene/spec/properties.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

std::uint64_t digest_of(const ScenePtr& scene) {
  Simulation simulation(scene, RunOptions{.last_frame = std::min<FrameNumber>(scene->last_frame, 90)});
  while (!simulation.at_end()) simulation.advance();
  return simulation.digest();
}

}  // namespace

TEST_CASE("Each gallery scene, printed as one file, gives the same run") {
  const Strings paths = find_scenes({RESTEP_SOURCE_DIR "/scenes"});
  CHECK(paths.size() > 50);
  for (const std::string& path : paths) {
    CAPTURE(path);
    SceneDocument document = read_document(path, read_level);
    const std::uint64_t digest = digest_of(compile(document));
    document.commit_edits();
    CHECK(document.sources.files.size() == (document.input_log != nullptr ? 2 : 1));
    CHECK(digest_of(compile(document)) == digest);
  }
}

TEST_CASE("An edit to a copy of a document reaches its scene and its stored sources, and not the original") {
  const SceneDocument original = read_document(
      SceneSources{
          .files = {{"a.toml", "material.ice = {}\nbody = [{shape = 'circle', radius = 1, material = 'ice'}]"}}},
      {});
  SceneDocument edited = original;
  edited.root.find("body")->items[0].set("radius", 2.0);
  edited.commit_edits();
  CHECK(load_scene(compile(edited)->sources, {})->bodies[0].colliders[0].shape.radius == 2);
  CHECK(compile(original)->bodies[0].colliders[0].shape.radius == 1);
}

TEST_CASE("A repeating action's constants are converted once, and its expressions are left for each firing") {
  const ScenePtr scene = scene_from(R"(params = {grip = 0.25}
body = [{name = "a", shape = "circle", radius = 1}]
action = [{do = "set", target = "a", every = 1, values = {friction = "2 * grip", restitution = "t / 9"}}])");
  const auto& bindings = *scene->actions[0].compiled->set.value().whole.bindings;
  REQUIRE(bindings.size() == 2);
  for (const Table::Binding& binding : bindings)
    CHECK(static_cast<bool>(binding.constant) == (binding.row->key == "friction"));
}

TEST_CASE("Every property that a scene may name has a value") {
  const Play play(R"(
body = [{name = "body", collider = [{name = "collider", shape = "circle", radius = 1}]}]
character = [{name = "character", position = [5, 0]}]
joint = [{name = "joint", type = "revolute", b = "body"}]
area = [{name = "area", shape = "circle", radius = 1}]
query = [{name = "query", type = "overlap_point", origin = [0, 0]}])");
  for (const std::string& kind : words<Kind>()) {
    for (const std::string& property : properties_of(from_word<Kind>(kind).value())) {
      if (property != "exists") CHECK(std::isfinite(play(kind + "." + property)));
    }
  }
  for (const std::string& property : world_properties()) CHECK(std::isfinite(play("world." + property)));
}

}  // namespace restep
