#include "base/io/files.hpp"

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
      find_tests({folder.write("scenes/a/b.toml", ""), folder.write("loose/c.toml", "")}, "");
  CHECK(scenes.at(1).golden() == folder.write("golden/a/b.trace", ""));
  CHECK(scenes.at(0).golden() == folder.path("loose/golden/c.trace"));
  const std::string orphan = folder.write("golden/gone.trace", "");
  for (const std::string name : {"_slow/d", ".hidden/e"}) {
    folder.write("scenes/" + name + ".toml", "");
    folder.write("golden/" + name + ".trace", "");
  }
  CHECK(find_orphans({folder.path("scenes")}, "") == Strings{orphan});
  CHECK(find_orphans({folder.path("scenes")}, folder.path("golden")) == Strings{orphan});
}

TEST_CASE("Two scenes can't share a golden") {
  const Folder folder;
  CHECK_THROWS_AS(find_tests({folder.write("a/x.toml", ""), folder.write("b/x.toml", "")}, folder.path("golden")),
                  Error);
}

TEST_CASE("Two hash logs part at the first hash that differs, or where one ends") {
  const auto log_of = [](FrameNumber frames, FrameNumber odd_frame) {
    ScratchFile file;
    HashLog log(file.descriptor());
    for (FrameNumber frame = 0; frame < frames; ++frame)
      log.add(static_cast<std::uint64_t>(frame == odd_frame ? -1 : frame));
    log.flush();
    return file;
  };
  const ScratchFile whole = log_of(10'000, 10'000);
  CHECK(!first_mismatch(whole.descriptor(), log_of(10'000, 10'000).descriptor()));
  for (const FrameNumber frame : {0, 4096, 9999}) {
    CHECK(first_mismatch(whole.descriptor(), log_of(10'000, frame).descriptor()) == frame);
    CHECK(first_mismatch(whole.descriptor(), log_of(frame, frame).descriptor()) == frame);
  }
}

}  // namespace restep
