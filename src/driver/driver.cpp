#include "driver/driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace restep {

void break_out_of_range(const RunView& view, Id body) {
  const Vec at = view.position(body);
  const double extent = view.scene.world.extent;
  const std::string what = std::isfinite(at.x + at.y) && std::max(std::abs(at.x), std::abs(at.y)) > extent
                               ? fmt::format("is more than {:g} km away", extent / 1000)
                               : "is no longer finite";
  Error error(Exit::broke, {error_at({.file = &view.scene.files->front()},
                                     fmt::format("the body `{}` {}; it fell out of the world, or the solver blew up",
                                                 view.entities.name(body), what))});
  error.kind = "a body is out of range";
  error.subjects = {view.entities.name(body)};
  throw Error(error);
}

}  // namespace restep
