#include <array>

#include "explore/cell_archive.hpp"
#include "explore/escape_graph.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

Discovery discovery(std::uint64_t key, FrameNumber frame, std::size_t bytes = 10) {
  return {.cell = {.key = key, .places = {key}}, .frame = frame, .can_go_on = true, .state = std::string(bytes, 'x')};
}

InputRow row(FrameNumber frame, double value) { return {.frame = frame, .values = {value}}; }

Frames frames_of(const InputLog& log) {
  Frames frames;
  for (const InputRow& one : log) frames.push_back(one.frame);
  return frames;
}

}  // namespace

TEST_CASE("An archive keeps the earliest way to each cell, with only the rows that led there") {
  CellArchive archive(walker_tuning, 1000, 1000);
  Rollout first{.rows = {row(5, 1), row(30, 2)}, .discoveries = {discovery(1, 10), discovery(2, 40)}};
  archive.add(archive.begin_path({row(0, 0)}, 0), first);
  Rollout second{.rows = {row(11, 3)}, .discoveries = {discovery(2, 20), discovery(1, 25)}};
  archive.add(archive.entries()[0].point, second);

  REQUIRE(archive.entries().size() == 2);
  CHECK(frames_of(archive.rows_to(archive.entries()[0].point)) == Frames{0, 5});
  CHECK(frames_of(archive.rows_to(archive.entries()[1].point)) == Frames{0, 5, 11});
  CHECK(archive.checkpoint(archive.entries()[1]).log.back().values[0] == 3);
}

TEST_CASE("An archive's states stay within its limit, and a cell that lost its state can be replayed") {
  CellArchive archive(walker_tuning, 1000, 1000);
  Rollout rollout{.rows = {row(1, 1)}};
  for (FrameNumber frame = 1; frame <= 100; ++frame)
    rollout.discoveries.push_back(discovery(static_cast<std::uint64_t>(frame), frame, 100));
  archive.add(archive.begin_path({row(0, 0)}, 0), rollout);

  std::size_t bytes = 0;
  for (const CellArchive::Entry& entry : archive.entries()) {
    bytes += entry.state.size();
    CHECK(archive.checkpoint(entry).log.size() == (entry.state.empty() ? 2 : 1));
  }
  CHECK(bytes > 0);
  CHECK(bytes <= 1000);
  CHECK(!archive.pick(std::nullopt)->state.empty());
}

TEST_CASE("Settling a cell settles all that lead to it, and none that it leads to") {
  EscapeGraph graph;
  graph.add_path(std::array<std::uint64_t, 6>{1, 2, 1, 3, 8, 9});
  graph.settle(3);
  graph.add_path(std::array<std::uint64_t, 4>{5, 4, 2, 9});
  for (const std::uint64_t key : {1U, 2U, 3U, 4U, 5U}) CHECK(graph.is_settled(key));
  for (const std::uint64_t key : {8U, 9U}) CHECK(!graph.is_settled(key));
}

TEST_CASE("A checkpoint goes on in the same way with its state and without it") {
  const SearchSpace space(scene_from(R"(
      input.move.values = [0, -1, 1]
      input.hop.values = [0, 1]
      inputs = [{frame = 0, move = -1}, {frame = 30, hop = 1}]
      explore = {goal = 'hero.x > 99', from = 10, inputs = 'move'}
      body = [{type = 'static', shape = 'plane'}]
      character = [{name = 'hero', position = [0, 0.92]}]
      action = [{from = 0, do = 'walk', target = 'hero', value = '6 * move'},
                {when = 'hop', do = 'jump', target = 'hero', value = 5}])"));
  Playhead first(space, {.frame = 10, .log = space.idle_log()});
  first.hold({1, 0}, first.frame() + 1);
  while (first.frame() < 21) REQUIRE(!first.advance());
  Playhead restored(space, {.frame = 21, .log = {first.log().back()}, .state = first.save()});
  Playhead replayed(space, {.frame = 21, .log = first.log()});
  for (Playhead* playhead : {&first, &restored, &replayed}) {
    while (playhead->frame() < 41) REQUIRE(!playhead->advance());
    CHECK(playhead->session().digest() == first.session().digest());
  }
  // Ten frames to the left by the scene's log, one at rest and thirty to the right; and the log's jump.
  const Vec at = first.session().view().position(first.session().view().entities.find("hero"));
  CHECK(at.x == within(0.001, 2));
  CHECK(at.y > 1.5);
}

}  // namespace restep
