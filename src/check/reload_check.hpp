#pragma once

#include "results/verdict.hpp"
#include "scene/spec/scene.hpp"

namespace restep {

// `continuation` for a [program] that calls `restep_reload_due`: has it save and load at some frames, and compares its
// named bodies and its probes with a plain run's.
CheckResult check_reloads(const ScenePtr& scene, FrameNumber last_frame);

}  // namespace restep
