#include "base/archive.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"
#include "support/random_scene.hpp"

namespace restep {
namespace {

std::string saved(const Session& simulation) {
  Writer writer;
  simulation.save(writer);
  return std::string(writer.bytes());
}

// How many snapshots fell on each kind of moment that is hard to restore.
struct Coverage {
  int frames = 0;
  int mid_jump = 0;
  int on_platform = 0;
  std::map<EventType, int> events;

  void note(const Run& run) {
    ++frames;
    for (const Event& event : run.events) ++events[event.type];
    for (const Id id : run.entities.select({"*"}, bits(Kind::character))) {
      const CharacterState& state = run.characters[id];
      if (!state.grounded && state.rise > 0 && !state.drive) ++mid_jump;
      if (state.grounded && state.walk == 0 && !state.drive && length(state.velocity) > 0.1) ++on_platform;
    }
  }
};

// Why it couldn't, if it couldn't.
std::string try_to_advance(Session& simulation) {
  try {
    simulation.advance();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

// Runs the scene beside a copy that is replaced by its own restored snapshot at every frame. Returns why it ended
// early, if it did.
std::string relay(const ScenePtr& scene, Coverage& coverage) {
  Session straight(scene);
  std::string state = saved(straight);
  while (!straight.at_end()) {
    Session restored(scene, {.bytes = state});
    if (saved(restored) != state) FAIL("saving again gives other bytes at frame " << straight.number());
    coverage.note(restored.run());
    std::string failure = try_to_advance(straight);
    if (try_to_advance(restored) != failure) FAIL("only one run ended at frame " << straight.number());
    if (!failure.empty()) return failure;
    if (restored.hash() != straight.hash()) FAIL("the hashes differ at frame " << straight.number());
    state = saved(restored);
    if (state != saved(straight)) FAIL("the states differ at frame " << straight.number());
  }
  return "";
}

}  // namespace

TEST_CASE("A random scene restored at every frame runs as if it never stopped", "[property]") {
  const int seeds = seed_count(60);
  Coverage coverage;
  Strings early_ends;
  for (int seed = 0; seed < seeds; ++seed) {
    const std::string text = random_scene(seed);
    CAPTURE(seed, text);
    const std::string failure = relay(scene_from(text), coverage);
    if (failure.empty()) continue;
    // Harsh joints may blow a scene up, but nothing in it is illegal, and nothing may reach an assert.
    REQUIRE(failure.find("the solver blew up") != std::string::npos);
    early_ends.push_back(fmt::format("seed {} {}", seed, failure));
  }
  if (seeds > 60) {
    WARN(fmt::format("{} scenes, {} snapshots: {} in mid-jump, {} on a platform, {} at a break; {} ended early\n{}",
                     seeds, coverage.frames, coverage.mid_jump, coverage.on_platform,
                     coverage.events[EventType::body_break], early_ends.size(), join(early_ends, "\n")));
  }
  CHECK(std::ssize(early_ends) <= seeds / 50);
  CHECK(coverage.mid_jump > seeds);
  CHECK(coverage.on_platform > seeds);
  CHECK(coverage.events[EventType::body_break] > seeds / 2);
  CHECK(coverage.events.size() == words<EventType>().size());
}

TEST_CASE("The random scenes draw on every shape, joint, query and action") {
  std::string all;
  for (int seed = 0; seed < 60; ++seed) all += random_scene(seed);
  for (const auto& [key, list] : {std::pair("shape", words<ShapeType>()), std::pair("type", words<JointType>()),
                                  std::pair("type", words<QueryType>()), std::pair("do", words<Verb>())}) {
    for (const std::string& name : list) {
      // Only recordings use these. scenes/contacts/box2d_rules.toml and block_solver.toml check their snapshots.
      if (name == "contact" || name == "pause" || name == "skip_block_solver") continue;
      CAPTURE(name);
      CHECK(all.find(fmt::format("{} = '{}'", key, name)) != std::string::npos);
    }
  }
}

TEST_CASE("A cold restore, which keeps only poses and velocities, doesn't continue exactly") {
  Play play(random_scene(1));
  Session cold(play.simulation().scene(), {.bytes = saved(play.to(20).simulation()), .mode = Restore::cold});
  while (play.until(40)) cold.advance();
  CHECK(cold.hash() != play.simulation().hash());
}

TEST_CASE("A snapshot that lacks a character's state is refused as damaged") {
  const Session other(
      scene_from("body = [{name = 'a', mass = 1}]\naction = [{do = 'torque', target = 'a', value = 1}]"));
  Writer state;
  other.save(state);
  const ScenePtr scene = scene_from("character = [{name = 'a'}]\naction = [{do = 'walk', target = 'a', value = 1}]");
  const std::string error = error_of([&] { Session(scene, {.bytes = state.bytes(), .path = "a.snapshot"}).advance(); });
  CHECK(error.find("the stored state is damaged") != std::string::npos);
}

}  // namespace restep
