#include <cstdint>
#include <string>
#include <vector>

#include "check/hash_log.hpp"
#include "check/scene_files.hpp"
#include "support/catch.hpp"
#include "support/folder.hpp"

namespace restep {

TEST_CASE("A folder's scenes are sorted, and leave out the includes") {
  const Folder folder;
  for (const char* name :
       {"scenes/b.toml", "scenes/a/c.toml", "scenes/_shared.toml", "scenes/_parts/d.toml", "scenes/e.txt"})
    folder.write(name, "");
  CHECK(find_scenes({folder.path("scenes")}) == Strings{folder.path("scenes/a/c.toml"), folder.path("scenes/b.toml")});
}

TEST_CASE("A golden mirrors its scene's place, and one with no scene is an orphan") {
  const Folder folder;
  const std::vector<SceneFile> scenes =
      locate_goldens({folder.write("scenes/a/b.toml", ""), folder.write("loose/c.toml", "")}, "");
  CHECK(scenes.at(0).golden() == folder.write("golden/a/b.trace", ""));
  CHECK(scenes.at(1).golden() == folder.path("loose/golden/c.trace"));
  const std::string orphan = folder.write("golden/gone.trace", "");
  CHECK(find_orphans({folder.path("scenes")}, "", scenes) == Strings{orphan});
}

TEST_CASE("Two scenes can't share a golden") {
  const Folder folder;
  CHECK_THROWS_AS(locate_goldens({folder.write("a/x.toml", ""), folder.write("b/x.toml", "")}, folder.path("golden")),
                  Error);
}

TEST_CASE("A hash log matches only the hashes that went into it") {
  HashLog log;
  for (std::uint64_t frame = 0; frame < 100'000; ++frame) log.add(frame * 3);
  HashReader reader(log.descriptor());
  for (const FrameNumber frame : {99'999, 0, 50'000}) {
    CHECK(reader.matches(frame, static_cast<std::uint64_t>(frame) * 3));
    CHECK(!reader.matches(frame, 1));
  }
  CHECK(!reader.matches(100'000, 300'000));
}

}  // namespace restep
