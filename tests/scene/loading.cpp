#include "scene/load/load.hpp"
#include "support/catch.hpp"
#include "support/folder.hpp"
#include "support/play.hpp"

namespace restep {

TEST_CASE("An error in a repeated table names the key and the copy") {
  const std::string said =
      error_of([] { scene_from("body = [{repeat = [2, 3], shape = 'circle', radius = '1 / abs(j - 2)'}]"); });
  CHECK(said.find("in `radius`, it divides by zero, so the result isn't finite (where i = 0, j = 2)") !=
        std::string::npos);
}

TEST_CASE("A draw in a probe gets a warning, and one in an expectation is refused") {
  CHECK(scene_from("body = [{mass = 1}]\nprobes = {noise = 'random(0, 1)'}")->warnings.size() == 1);
  const auto draws = [] { scene_from("body = [{mass = 1}]\nexpect = [{always = 't < random(8, 9)'}]"); };
  CHECK(error_of(draws).find("same number at every frame") != std::string::npos);
}

TEST_CASE("Includes are told apart by their real paths, also once they are stored") {
  const Folder folder;
  folder.write("left/_part.toml", "include = '_own.toml'");
  folder.write("right/_part.toml", "include = '_own.toml'");
  for (const std::string side : {"left", "right"}) folder.write(side + "/_own.toml", "body = [{mass = 1}]");
  folder.write("here/_shared.toml", "# Others include this.\nbody = [{mass = 1}]");
  const ScenePtr scene = load_scene(
      folder.write("here/a.toml",
                   "include = ['../left/_part.toml', '../right/_part.toml', '_shared.toml', '../here/_shared.toml']"),
      {}, {});
  CHECK(scene->bodies.size() == 3);
  CHECK(load_scene(from_bytes<SceneSources>(to_bytes(scene->sources)), {})->bodies.size() == 3);
}

}  // namespace restep
