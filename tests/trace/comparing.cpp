#include <string>
#include <string_view>

#include "base/hash.hpp"
#include "run/session_source.hpp"
#include "support/catch.hpp"
#include "support/folder.hpp"
#include "support/play.hpp"
#include "support/random_scene.hpp"
#include "trace/compare.hpp"
#include "trace/trace_reader.hpp"
#include "trace/trace_writer.hpp"

namespace restep {
namespace {

Comparison compare_gliders(const std::string& first, const std::string& second, const CompareOptions& options = {}) {
  const auto glider = [](const std::string& keys) {
    return scene_from("frames = 60\nbody = [{name = 'a', type = 'kinematic', shape = 'circle', radius = 1, " + keys +
                      "}]");
  };
  SceneSource expected(glider(first));
  SceneSource actual(glider(second));
  return compare(expected, actual, options);
}

}  // namespace

TEST_CASE("A trace gives back the run that was written to it") {
  const ScenePtr scene = scene_from(random_scene(GENERATE(1, 2, 3)));
  SceneSource source(scene, {.last_frame = 50});
  std::string bytes;
  TraceWriter writer(source.info(), [&](std::string_view more) { bytes += more; });
  copy_frames(source, writer);
  const Folder folder;
  TraceReader reader(folder.write("a.trace", bytes));
  Session again(scene);
  while (const Frame* frame = reader.next()) {
    if (frame->number > 0) again.advance();
    CHECK(frame->hash == again.hash());
    CHECK(bytes_of<BodyState>(frame->states) == bytes_of<BodyState>(again.frame().states));
    CHECK(to_bytes(frame->events) == to_bytes(again.frame().events));
  }
  CHECK(again.number() == 50);
}

TEST_CASE("A tolerance is exceeded at the frame that the arithmetic says") {
  // They part at 0.06 m/s, which is 1 mm a frame.
  const Comparison result =
      compare_gliders("velocity = [1, 0]", "velocity = [1.06, 0]", {.tolerance = Tolerance{.position = 0.0305}});
  REQUIRE(result.first);
  CHECK((result.first->frame == 31 && result.first->body == "a" && result.first->field == "x"));
  CHECK(compare_gliders("velocity = [1, 0]", "velocity = [1.06, 0]", {.tolerance = Tolerance{.position = 0.061}})
            .equal());
}

TEST_CASE("With no tolerance, one bit is a difference") {
  CHECK(compare_gliders("angle = 1", "angle = 1").equal());
  CHECK(compare_gliders("angle = 1", "angle = 1.0000001").first.value().field == "angle");
}

}  // namespace restep
