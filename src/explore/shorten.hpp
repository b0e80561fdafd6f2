#pragma once

#include "explore/rollout.hpp"

namespace restep {

// Takes rows and waiting out of a log for as long as it still arrives at the same thing. It simulates a limited
// number of frames, so a very long log may keep some clutter.
void shorten(const ScenePtr& scene, SearchWatcher& watcher, std::vector<InputRow>& rows, Arrival& arrival);

}  // namespace restep
