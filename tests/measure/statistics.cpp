#include "measure/statistics.hpp"

#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "scene/load/combinations.hpp"
#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {

TEST_CASE("An outlier moves neither the median nor the spread") {
  const Cost cost = cost_of({10, 11, 9, 10, 500});
  CHECK(cost.median == 10);
  CHECK(cost.spread == within(1e-9, 0.14826));
  CHECK(cost.outliers == 1);
}

TEST_CASE("Frame times are nearest-rank percentiles") {
  std::vector<float> times(200);
  std::iota(times.rbegin(), times.rend(), 1.0F);
  const FrameTimes result = frame_times_of(times);
  CHECK((result.p50 == 100 && result.p99 == 198 && result.worst == 200 && result.worst_frame == 1));
}

TEST_CASE("A regression must be beyond both the limit and the noise") {
  const Cost before = cost_of({10, 10.1, 10.2});
  CHECK(change_between(before, cost_of({12, 12.1, 12.2}), 0.1).regressed);
  CHECK(!change_between(before, cost_of({12, 12.1, 12.2}), 0.3).regressed);
  CHECK(!change_between(before, cost_of({12, 18, 19}), 0.1).regressed);
}

TEST_CASE("A sweep gets every combination, with the last key changing fastest") {
  CHECK(
      combinations_of(parse_variations({"g=[0,-5],[0,-10]", "a=-0.1..0:0.1"})) ==
      std::vector<Strings>{{"g=[0,-5]", "a=-0.1"}, {"g=[0,-5]", "a=0"}, {"g=[0,-10]", "a=-0.1"}, {"g=[0,-10]", "a=0"}});
}

TEST_CASE("A mistake in --vary is named") {
  using Row = std::pair<Strings, std::string>;
  const Row row = GENERATE(values<Row>({{{"a"}, "KEY=VALUE"},
                                        {{"a=1,,2"}, "empty value"},
                                        {{"a=1,1"}, "twice"},
                                        {{"a=1", "a=2"}, "varied twice"},
                                        {{"a=3..1"}, "rising"},
                                        {{"a=0.1..0.5"}, "needs a step"},
                                        {{"a=1..200", "b=1..200"}, "10000 combinations"}}));
  CHECK(error_of([&] { parse_variations(row.first); }).find(row.second) != std::string::npos);
}

}  // namespace restep
