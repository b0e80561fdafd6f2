#pragma once

#include "run/session.hpp"

namespace restep {

// A scene as one document, with its includes, levels, repeats, overrides and input log written out. Every entity has
// its name, and keeps its random draws, so that one can go without changing another.
Node flatten(const ScenePtr& scene);

// These two take a flat document, and the scene that it compiles to.
// Ends it at `last`, and cuts the schedules to fit.
Node ended_at(Node flat, FrameNumber last);
// Starts it at what is now frame `first`, from the poses and velocities of that moment.
Node started_at(Node flat, const ScenePtr& scene, FrameNumber first);

}  // namespace restep
