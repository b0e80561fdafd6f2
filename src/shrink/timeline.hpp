#pragma once

#include "scene/spec/scene.hpp"

namespace restep {

// What the inputs are from `first`, which becomes frame 0, to `last`, whether they come from a log or the seed.
InputLog played_log(const Scene& scene, FrameNumber first, FrameNumber last);

// These two edit a flat document. `scene` is what it compiles to.
// Ends it at `last`, and cuts the schedules to fit.
Node ended_at(Node flat, FrameNumber last);
// Starts it at what is now frame `first`, from the poses and velocities of that moment.
Node started_at(Node flat, const ScenePtr& scene, FrameNumber first);

}  // namespace restep
