#include "scene/spec/properties.hpp"

#include <cmath>
#include <string>

#include "support/catch.hpp"
#include "support/play.hpp"

namespace restep {

TEST_CASE("Every property that a scene may name has a value") {
  const Play play(R"(
body = [{name = "body", collider = [{name = "collider", shape = "circle", radius = 1}]}]
character = [{name = "character", position = [5, 0]}]
joint = [{name = "joint", type = "revolute", b = "body"}]
area = [{name = "area", shape = "circle", radius = 1}]
query = [{name = "query", type = "overlap_point", origin = [0, 0]}])");
  for (const std::string& kind : words<Kind>()) {
    for (const std::string& property : properties_of(from_word<Kind>(kind).value())) {
      if (property != "exists") CHECK(std::isfinite(play(kind + "." + property)));
    }
  }
  for (const std::string& property : world_properties()) CHECK(std::isfinite(play("world." + property)));
}

}  // namespace restep
