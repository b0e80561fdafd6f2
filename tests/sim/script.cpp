#include "importers/level.hpp"
#include "scene/load/load.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {
namespace {

// Runs a gallery scene with each combination of these params, and expects each run to meet the scene's expectations.
void check_grid(const std::string& name, const std::vector<std::pair<std::string, std::vector<double>>>& grid,
                const Strings& overrides = {}) {
  if (overrides.size() < grid.size()) {
    for (const double value : grid[overrides.size()].second) {
      Strings more = overrides;
      more.push_back(fmt::format("params.{}={}", grid[overrides.size()].first, value));
      check_grid(name, grid, more);
    }
    return;
  }
  Session simulation(load_scene(RESTEP_SOURCE_DIR "/scenes/pitfalls/" + name + ".toml", overrides, read_level));
  while (!simulation.at_end()) simulation.advance();
  const ExpectationResults judgement = simulation.judgement();
  CAPTURE(name, overrides);
  if (!judgement.failures.empty()) FAIL_CHECK(judgement.failures[0].diagnostic.message);
}

}  // namespace

TEST_CASE("The gallery's pitfalls hold over a grid of their params") {
  check_grid("character_on_character", {{"v", {-6, 0.5, 3}}, {"x0", {-0.3, 0, 0.1, 0.4}}});
  check_grid("crouch_in_tunnel", {{"h", {1.04, 1.2, 1.8, 3}}, {"thick", {0.02, 0.5}}});
  check_grid("light_float", {{"rho", {1, 20, 500}}, {"side", {0.03, 0.5}}, {"drag", {0, 2}}});
  check_grid("one_way_body_over_seams", {{"v", {-4, 0.5, 15}}, {"tile", {0.5, 2}}, {"drop", {0, 3}}, {"spin", {0, 5}}});
  check_grid("push_crate_into_wall", {{"v", {2, 10}}, {"rho", {1, 10}}, {"n", {1, 2, 4}}});
}

TEST_CASE("A target's draw in `when` doesn't depend on the other targets") {
  const auto kicked = [](const std::string& target, int ball) {
    Play play(
        "world = {gravity = [0, 0]}\nbody = [{name = 'ball', repeat = 12, mass = 1}]\n"
        "action = [{do = 'impulse', at = 5, value = ['1 + 0 * it.x', 0], when = 'random(0, 1) < 0.5 + 0 * it.x', "
        "target = '" +
        target + "'}]");
    return play.to(9)(fmt::format("ball_{}.vx", ball));
  };
  for (int ball = 0; ball < 12; ++ball) CHECK(kicked("ball_*", ball) == kicked(fmt::format("ball_{}", ball), ball));
}

TEST_CASE("A probe is evaluated once a frame, however often others read it") {
  std::string text = "body = [{mass = 1}]\n[probes]\n";
  for (int i = 0; i < 15; ++i)
    text += fmt::format("p{0} = 'p{1} + p{1} + p{1} + p{1} + p{1} + p{1} + p{1} + p{1}'\n", i, i + 1);
  // In this order each waits for the next, and without the cache it would take 8^15 evaluations.
  CHECK(Play(text + "p15 = 1").simulation().frame().probes.at(0) == std::pow(8, 15));
}

TEST_CASE("Bodies can't be heaped on one spot by an action, any more than at load") {
  const std::string pool =
      GENERATE("position = ['2 * i', 0]}]\naction = [{do = 'set', target = 'a_*', values = {position = [0, 0]}}]",
               "enabled = false}]\naction = [{do = 'set', target = 'a_*', values = {enabled = true}}]",
               "mask = 0}]\naction = [{do = 'set', target = 'a_*', values = {mask = 1}}]");
  Play play("body = [{name = 'a', repeat = 2000, shape = 'circle', radius = 0.5, " + pool);
  CHECK(error_of([&] { play.to(1); }).find("is heaped on one spot") != std::string::npos);
}

}  // namespace restep
