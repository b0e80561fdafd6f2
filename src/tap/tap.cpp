// The tap: the part of restep that runs inside a user's program. It does nothing unless restep started that program.
// This is its only source file, so that a program's build needs to add just one.
#include <algorithm>

#include "box2d2/hooks.hpp"
#include "heap.hpp"
#include "link.hpp"

namespace restep_tap {

void before_step(bool is_recorded) {
  Link& link = Link::instance();
  if (is_recorded && link.steps >= std::max(link.settings.frames, 1LL)) link.leave();
}

void after_step(bool /*is_recorded*/) {}

}  // namespace restep_tap
