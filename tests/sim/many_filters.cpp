// With many actions, an index finds those that an event concerns. With few, each is tried on every event.

#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {

namespace {

double value_after(const std::string& scene, FrameNumber frames, const std::string& expression) {
  return Play(scene).to(frames).simulation().value_of(parse_expression(expression)).value();
}

}  // namespace

TEST_CASE("An action sees the same events among many others as it does alone") {
  const std::string bodies = R"(frames = 90
body = [
  {name = "floor", type = "static", shape = "plane", tags = ["hard"]},
  {name = "ball", repeat = 12, shape = "circle", radius = 0.4, position = ["i", "1 + i / 9"], tags = ["round", "t{i}"]},
  {name = "cart", position = [-3, 1], tags = ["toy"], collider = [{name = "wheel", shape = "circle", radius = 0.4, tags = ["tyre"]}]},
]
)";
  const std::vector<std::pair<std::string, double>> filters{{"'ball_1'", 1},  {"'ball_1*'", 3},
                                                            {"'ball_?'", 10}, {"'*_11'", 1},
                                                            {"'#t1'", 1},     {"'#t1*'", 3},
                                                            {"'#round'", 12}, {"'#t*'", 14},
                                                            {"'#hard'", 14},  {"'wheel'", 1},
                                                            {"'#tyre'", 1},   {"'#toy'", 1},
                                                            {"'late*'", 1},   {"['ball_2', '#t2', '#t3']", 2}};
  const auto counter = [&](std::size_t i) {
    return fmt::format(
        "[[action]]\ndo = 'assign'\nvalues = {{v{0} = 'v{0} + 1'}}\non = {{event = 'contact_begin', a = {1}}}\n", i,
        filters[i].first);
  };
  std::string common = bodies;
  for (std::size_t i = 0; i < filters.size(); ++i) common += fmt::format("vars.v{} = 0\n", i);
  common +=
      "[[action]]\nat = 3\ndo = 'spawn'\nbody = {name = 'late{n}', shape = 'circle', radius = 0.4, position = [-6, 1], "
      "tags = ['tardy']}\n";
  std::string all = common;
  for (std::size_t i = 0; i < filters.size(); ++i) all += counter(i);

  for (std::size_t i = 0; i < filters.size(); ++i) {
    CAPTURE(filters[i].first);
    const std::string variable = fmt::format("v{}", i);
    CHECK(value_after(common + counter(i), 90, variable) == filters[i].second);
    CHECK(value_after(all, 90, variable) == filters[i].second);
  }
}

TEST_CASE("`count` follows what each target's action does") {
  const std::string scene = R"(frames = 2
body = [{name = "ball", repeat = 9, mass = 1}]
action = [{at = 0, do = "destroy", target = "ball_*", when = 'it.y < 1 && count("ball_*") > 4'}]
)";
  CHECK(value_after(scene, 1, "count('ball_*')") == 4);
}

}  // namespace restep
