// What `set` makes larger stays on its floor and under its roof.

#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {

TEST_CASE("A crate that grows into a one-way floor stays on it") {
  Play play(R"(
body = [{type = "static", shape = "box", size = [9, 0.2], position = [0, -0.1], one_way = true},
        {name = "crate", shape = "box", size = [0.5, 0.5], position = [0, 0.265]}]
action = [{do = "set", target = "crate", at = 20, values = {size = [0.7, 0.7]}}])");
  CHECK(play.to(90)("crate.y") == within(0.002, 0.365));
}

TEST_CASE("A character in a tunnel grows only as far as there is room") {
  const bool has_crate = GENERATE(false, true);
  const char* also = GENERATE("", ", position = [0, 0.515]");
  Play play(fmt::format(R"(
body = [{{type = "static", shape = "box", size = [9, 0.5], position = [0, -0.25]}},
        {{type = "static", shape = "box", size = [9, 3], position = [0, 3.1]}},
        {{shape = "box", size = [2, 0.5], position = [{}, 1.28]}}]
character = [{{name = "hero", radius = 0.3, length = 0.4, position = [0, 0.515]}}]
action = [{{do = "set", target = "hero", at = 20, values = {{length = 2{}}}}}])",
                        has_crate ? 0 : 3, also));
  CHECK(play.to(60)("hero.y") == within(0.02, has_crate ? 0.55 : 0.8));
}

}  // namespace restep
