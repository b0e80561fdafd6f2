// The files are in tests/data/levels.

#include <algorithm>

#include "base/io/files.hpp"
#include "importers/level.hpp"
#include "scene/load/load.hpp"
#include "scene/spec/shapes.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

std::string level_text(const std::string& name) { return read_file(RESTEP_SOURCE_DIR "/tests/data/levels/" + name); }

ScenePtr scene_on(const std::string& level, const std::string& more = "") {
  return load_scene(SceneSources{.files = {{"a.toml", "level = [{file = 'level'}]\n" + more}, {"level", level}}},
                    read_level);
}

}  // namespace

TEST_CASE("Only a class property that is about physics counts, and the object's own properties win over it") {
  const std::string map = level_text("class_flatten.tmx");
  const ScenePtr unrelated = scene_on(map);
  CHECK(unrelated->bodies[0].body.mass == 50);
  CHECK(!unrelated->bodies[0].colliders[0].sensor);
  CHECK(unrelated->warnings.size() == 1);
  const ScenePtr physical = scene_on(replace_all(map, "Bullet", "RigidBody"));
  CHECK(physical->bodies[0].body.mass == 50);
  CHECK(physical->bodies[0].colliders[0].sensor);
}

TEST_CASE("A character that starts inside solid tiles is warned of, and one in a room among them is not") {
  // A ring of tiles around a room, and a plank that can be jumped through. Cells are 100 pixels.
  const std::string map = R"(<map orientation="orthogonal" width="5" height="3" tilewidth="100" tileheight="100">
    <tileset firstgid="1" name="t" tilewidth="100" tileheight="100" tilecount="3" columns="3">
      <tile id="1"><properties><property name="friction" type="float" value="0.1"/></properties></tile>
      <tile id="2"><properties><property name="one_way" type="bool" value="true"/></properties></tile>
    </tileset>
    <layer id="1" name="solid" width="5" height="3"><data encoding="csv">1,2,1,0,0,1,0,2,0,3,1,1,1,0,0</data></layer>
  </map>)";
  std::string found;
  for (int cell = 0; cell < 15; ++cell) {
    const ScenePtr scene = scene_on(map, fmt::format("character = [{{name = 'hero', position = [{}, {}]}}]",
                                                     cell % 5 * 100 + 50, cell / 5 * 100 + 50));
    const auto is_buried = [](const Diagnostic& warning) {
      return warning.message.starts_with("`hero` starts inside");
    };
    found += std::ranges::any_of(scene->warnings, is_buried) ? '#' : '.';
  }
  CHECK(found == "###..#.#..###..");
  // Among several, in no order. The last has its centre on the floor, where its feet should be.
  const ScenePtr crowd =
      scene_on(map,
               "character = [{name = 'a', position = [450, 50]}, {name = 'b', position = [120, 150]},"
               "{name = 'c', position = [180, 200]}]");
  REQUIRE(crowd->warnings.size() == 1);
  CHECK(crowd->warnings[0].message.starts_with("`c` starts inside"));
}

TEST_CASE("A stored scene takes its level as it was imported, and needs no importer") {
  SceneSources stored = from_bytes<SceneSources>(to_bytes(scene_on(level_text("group_props.tmx"))->sources));
  CHECK(load_scene(stored, {})->bodies[0].colliders[0].own.friction == 0.1);
  stored.levels[0].pop_back();
  CHECK(error_of([&] { load_scene(stored, {}); }).find("damaged") != std::string::npos);
}

TEST_CASE("A list property is no physics, in XML or JSON") {
  for (const char* name : {"list_prop.tmj", "list_prop.tmx"}) CHECK(scene_on(level_text(name))->bodies.size() == 2);
}

TEST_CASE("R.U.B.E.'s largest float means no limit, at any scale") {
  for (const char* units : {"0.001", "1", "1000000"}) {
    Session simulation(scene_on(level_text("no_limit.json"), fmt::format("world = {{units_per_meter = {}}}", units)));
    simulation.advance();
    CHECK(simulation.frame().states[1].values[BodyState::omega] == within(1e-5, 1));
  }
}

TEST_CASE("A tileset has as many tiles as its image, whatever its tilecount says") {
  const std::string map = level_text("stale_tilecount.tmx");
  CHECK(scene_on(map)->bodies.size() == 1);
  CHECK(error_of([&] { scene_on(replace_all(map, ",4,", ",5,")); }).find("out of range") != std::string::npos);
}

TEST_CASE("The properties of a tile's object group count") {
  const ScenePtr scene = scene_on(level_text("group_props.tmx"));
  CHECK(scene->bodies[0].colliders[0].one_way);
  CHECK(scene->bodies[0].colliders[0].own.friction == 0.1);
}

TEST_CASE("A parallax layer is solid only if it says so") {
  const std::string map = level_text("parallax.tmx");
  CHECK(scene_on(map)->bodies.size() == 1);
  CHECK(scene_on(replace_all(map, "far background", "far collision"))->bodies.size() == 2);
}

TEST_CASE("A turned tile that is stretched to the grid lies where Tiled draws it") {
  const Bounds bounds = bounds_of(scene_on(level_text("grid_diagonal.tmx"))->bodies[0].colliders[0].shape.points);
  CHECK(bounds.low * 16 == Vec{8, -12});
  CHECK(bounds.high * 16 == Vec{24, 20});
}

TEST_CASE("A null in place of a coordinate is an error") {
  for (const std::string& level :
       {replace_all(level_text("list_prop.tmj"), "\"y\":30", "\"y\":null"),
        replace_all(level_text("no_limit.json"), "{\"x\": 0, \"y\": 0}", "{\"x\": null, \"y\": 0}"),
        replace_all(level_text("no_limit.json"), "[0.5, 0.5, -0.5", "[0.5, null, -0.5")})
    CHECK(error_of([&] { scene_on(level); }).find("must be a number, not null") != std::string::npos);
}

}  // namespace restep
